<class name="Table2D">
  <doc>Interpolates in the matrix `values`, which has a row for each breakpoint in `rows` and a column
    for each in `columns`, and holds the values at its edges. A `file` has those breakpoints in its
    first column and as its other headings.</doc>
  <property name="file" class="StringParameter" value=""/>
  <property name="rows" value='file == "" ? {0.0, 1.0} : readColumn(file, 0)'/>
  <property name="columns" value='file == "" ? {0.0, 1.0} : readHeadings(file)'/>
  <property name="values" value='file == "" ? [0.0, 1.0; 1.0, 2.0] : readGrid(file)'/>
  <port name="row" direction="input"/>
  <port name="column" direction="input"/>
  <port name="output" direction="output"/>
  <equations>output = lookup(rows, columns, values, row, column)</equations>
</class>
