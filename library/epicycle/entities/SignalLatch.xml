<class name="SignalLatch" extends="ptolemy.domains.de.lib.MostRecent">
  <doc>Remembers its latest input, and sends it at each trigger; before the first, initialValue if there is one.</doc>
</class>
