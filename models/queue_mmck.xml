<model name="QueueMMcK" format="1">
  <doc>
    Customers arrive at random, wait for one of several servers, and are turned away when the system is full.
    As it stands this is M/M/1, whose mean time in the system, Exit.meanAge, is 1/(serviceRate - arrivalRate) = 5.
    With room=5 a share 0.088819 of arrivals is lost, and with servers=2 the mean wait is 0.190476.
  </doc>
  <director class="DE" stopTime="duration"/>
  <property name="arrivalRate" value="0.8"/>
  <property name="serviceRate" value="1.0"/>
  <property name="servers" value="1"/>
  <property name="room" value="Infinity"/> <!-- for all customers, those in service included -->
  <property name="duration" value="250000.0"/>
  <property name="seed" value="1L"/>

  <entity name="Arrivals" class="EntityGenerator" interval="exponential(1/arrivalRate)" seed="seed"/>
  <entity name="Line" class="EntityQueue" capacity="room - servers" whenFull="lose"/>
  <entity name="Desk" class="EntityServer" servers="servers" serviceTime="exponential(1/serviceRate)"/>
  <entity name="Exit" class="EntitySink"/>
  <connect from="Arrivals" to="Line"/>
  <connect from="Line" to="Desk"/>
  <connect from="Desk" to="Exit"/>

  <entity name="tick" class="DiscreteClock" period="duration/500"/>
  <entity name="sample" class="SignalLatch"/>
  <entity name="Means" class="TimedPlotter" title="Running means" xLabel="time"
          legend="time in system, wait, share lost, utilisation"/>
  <connect from="Exit.meanAge, Line.meanWait, Line.lossShare, Desk.utilisation" to="sample"/>
  <connect from="tick" to="sample.trigger"/>
  <connect from="sample" to="Means"/>
</model>
