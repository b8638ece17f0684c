<model name="Robertson" format="1">
  <doc>Robertson's three chemical reactions, whose rates span nine orders of magnitude. The system
    is stiff: bdf needs a few hundred steps, where --solver dopri5 needs tens of thousands.</doc>
  <director class="Continuous" solver="bdf" stopTime="40" errorTolerance="1e-10"/>
  <property name="k1" value="0.04"/>
  <property name="k2" value="1e4"/>
  <property name="k3" value="3e7"/>

  <entity name="a" class="Integrator" initialState="1.0"/>
  <entity name="b" class="Integrator"/>
  <entity name="c" class="Integrator"/>
  <entity name="da" class="Expression" expression="k2*b*c - k1*a"/>
  <entity name="db" class="Expression" expression="k1*a - k2*b*c - k3*b*b"/>
  <entity name="dc" class="Expression" expression="k3*b*b"/>
  <entity name="Concentrations" class="TimedPlotter" title="Concentrations" legend="a, b, c"/>

  <connect from="a" to="da.a, db.a, Concentrations"/>
  <connect from="b" to="da.b, db.b, dc.b, Concentrations"/>
  <connect from="c" to="da.c, db.c, Concentrations"/>
  <connect from="da" to="a.derivative"/>
  <connect from="db" to="b.derivative"/>
  <connect from="dc" to="c.derivative"/>
</model>
