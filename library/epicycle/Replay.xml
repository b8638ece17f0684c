<class name="Replay">
  <doc>Plays back a measured signal from a data `file`, joining its samples by straight lines. The
    times, which need not be even, are under the heading `timeColumn`, and the values under
    `column`; without those, in the first column and the second.</doc>
  <property name="file" class="StringParameter" value=""/>
  <property name="timeColumn" class="StringParameter" value=""/>
  <property name="column" class="StringParameter" value=""/>
  <property name="times"
            value='file == "" ? {0.0} : timeColumn == "" ? readColumn(file, 0) : readColumn(file, timeColumn)'/>
  <property name="values"
            value='file == "" ? {0.0} : column == "" ? readColumn(file, 1) : readColumn(file, column)'/>
  <port name="output" direction="output"/>
  <equations>output = lookup(times, values, time)</equations>
</class>
