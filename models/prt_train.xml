<model name="PersonalRapidTransit" format="1">
  <doc>A driverless train keeps between two speeds by accelerating and coasting, and brakes for the next
    station, where its riders get off. Passengers arrive at random, wait on the platform, and board
    while the train stands and has seats. Everyone who has arrived is waiting, aboard or delivered.</doc>
  <director class="DE" stopTime="600"/>
  <property name="seats" value="6"/>
  <property name="headway" value="30.0"/> <!-- the mean time between passengers -->
  <property name="dwell" value="20.0"/>
  <property name="brakeAfter" value="2000.0"/>
  <property name="fast" value="24.0"/>
  <property name="slow" value="21.0"/>
  <property name="seed" value="1L"/>

  <entity name="Train">
    <director class="Continuous"/>
    <port name="doors" direction="output"/>
    <entity name="Drive" class="ModalModel" v0="0.0" x0="0.0">
      <port name="v" direction="input"/>
      <port name="x" direction="input"/>
      <port name="a" direction="output"/>
      <port name="doors" direction="output"/>
      <state name="accelerating">
        <entity name="law" class="Expression" expression="0.05*(v - v0 + 5)"/>
        <connect from="v" to="law.v"/>
        <connect from="law" to="a"/>
      </state>
      <state name="coasting">
        <entity name="law" class="Expression" expression="-0.03*(v - 20)"/>
        <connect from="v" to="law.v"/>
        <connect from="law" to="a"/>
      </state>
      <state name="braking">
        <entity name="law" class="Expression" expression="-0.08*(v + 3)"/>
        <connect from="v" to="law.v"/>
        <connect from="law" to="a"/>
      </state>
      <state name="standing">
        <entity name="law" class="Const" value="0.0"/>
        <connect from="law" to="a"/>
      </state>
      <transition from="accelerating" to="coasting" guard="v >= fast" default="true"/>
      <transition from="coasting" to="accelerating" guard="slow >= v" set="v0 = v" default="true"/>
      <transition from="accelerating" to="braking" guard="x - x0 >= brakeAfter"/>
      <transition from="coasting" to="braking" guard="x - x0 >= brakeAfter"/>
      <transition from="braking" to="standing" guard="0.1 >= v" output="doors = true"/>
      <transition from="standing" to="accelerating" guard="timeout(dwell)" output="doors = false"
                  set="v0 = 0.0; x0 = x"/>
    </entity>
    <entity name="delay" class="MicrostepDelay"/>
    <entity name="halt" class="Const" value="0.0"/>
    <entity name="v" class="Integrator"/>
    <entity name="x" class="Integrator"/>
    <entity name="Speed" class="TimedPlotter" title="Speed" xLabel="time" legend="v"/>
    <entity name="Distance" class="TimedPlotter" title="Distance" xLabel="time" legend="x"/>
    <connect from="Drive.a" to="v.derivative"/>
    <connect from="v" to="Drive.v, x.derivative, Speed"/>
    <connect from="x" to="Drive.x, Distance"/>
    <connect from="Drive.doors" to="doors, delay"/>
    <connect from="delay" to="halt.trigger"/>
    <connect from="halt" to="v.initialState"/>
  </entity>

  <entity name="Passengers" class="EntityGenerator" interval="exponential(headway)" seed="seed"/>
  <entity name="Platform" class="EntityQueue"/>
  <entity name="Entrance" class="EnabledGate"/>
  <entity name="Ticket" class="SetAttribute" attributes="boarded = time"/>
  <entity name="Seats" class="EntityQueue" capacity="seats"/>
  <entity name="arrival" class="TrueGate"/>
  <entity name="clock" class="CurrentTime"/>
  <entity name="Exit" class="EnabledGate" open="entity.boarded &lt; arrivedAt"/>
  <entity name="Street" class="EntitySink"/>
  <entity name="People" class="TimedPlotter" title="Passengers" xLabel="time"
          legend="arrived, waiting, aboard, delivered"/>

  <connect from="Passengers" to="Platform"/>
  <connect from="Platform" to="Entrance"/>
  <connect from="Entrance" to="Ticket"/>
  <connect from="Ticket" to="Seats"/>
  <connect from="Seats" to="Exit"/>
  <connect from="Exit" to="Street"/>
  <connect from="Train.doors" to="Entrance.enable, arrival"/>
  <connect from="arrival" to="clock.trigger"/>
  <connect from="clock" to="Exit.arrivedAt"/>
  <connect from="Passengers.departures, Platform.length, Seats.length, Street.arrivals" to="People"/>
</model>
