<model name="Robertson" format="1">
  <doc>Robertson's three chemical reactions, whose rates span nine orders of magnitude. The system
    is stiff: it takes under a thousand steps, where --solver dopri5 needs tens of thousands.</doc>
  <director class="Continuous" stopTime="40"/>
  <property name="k1" value="0.04"/>
  <property name="k2" value="1e4"/>
  <property name="k3" value="3e7"/>

  <equations>
    a' = k2*b*c - k1*a
    b' = k1*a - k2*b*c - k3*b*b
    c' = k3*b*b
    initial a = 1
  </equations>
  <entity name="Concentrations" class="TimedPlotter" title="Concentrations" legend="a, b, c"/>

  <connect from="a, b, c" to="Concentrations"/>
</model>
