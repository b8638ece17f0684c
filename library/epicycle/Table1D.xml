<class name="Table1D">
  <doc>Interpolates linearly between the values `y` at the breakpoints `x`, and holds those at the
    ends. With a `file`, they are its first two columns.</doc>
  <property name="file" class="StringParameter" value=""/>
  <property name="x" value='file == "" ? {0.0, 1.0} : readColumn(file, 0)'/>
  <property name="y" value='file == "" ? {0.0, 1.0} : readColumn(file, 1)'/>
  <port name="input" direction="input"/>
  <port name="output" direction="output"/>
  <equations>output = lookup(x, y, input)</equations>
</class>
