<class name="DeadZone" upper="0.5" lower="-upper">
  <doc>Sends by how much its input is above `upper` or below `lower`, and 0 between them.</doc>
  <port name="input" direction="input"/>
  <port name="output" direction="output"/>
  <equations>output = input - min(max(input, lower), upper)</equations>
</class>
