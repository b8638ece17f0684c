<class name="DCMotor" extends="ptolemy.actor.TypedCompositeActor">
  <doc>A brushed DC motor, in SI units: moment of inertia I, back-EMF constant kb, torque constant
    kT, and the resistance R and inductance L of the winding.</doc>
  <property name="I" value="3.88E-7"/>
  <property name="kb" value="2.75E-4"/>
  <property name="kT" value="5.9E-3"/>
  <property name="R" value="1.71"/>
  <property name="L" value="0.11E-3"/>
  <port name="voltage" direction="input"/>
  <port name="loadTorque" direction="input"/>
  <port name="angularVelocity" direction="output"/>
  <port name="current" direction="output"/>

  <entity name="Integrator" class="Integrator"/>
  <entity name="Integrator2" class="Integrator"/>
  <entity name="NoLoad" class="Const" value="0.0"/>
  <entity name="Load" class="Default"/>
  <entity name="Mechanics" class="Expression" expression="(kT/I)*current - (1/I)*load"/>
  <entity name="Winding" class="Expression"
          expression="(1/L)*voltage - (kb/L)*speed - (R/L)*current"/>
  <connect from="voltage" to="Winding.voltage"/>
  <connect from="loadTorque" to="Load.preferred"/>
  <connect from="NoLoad.output" to="Load.alternate"/>
  <connect from="Load.output" to="Mechanics.load"/>
  <connect from="Mechanics.output" to="Integrator.derivative"/>
  <connect from="Winding.output" to="Integrator2.derivative"/>
  <connect from="Integrator.state" to="angularVelocity, Winding.speed"/>
  <connect from="Integrator2.state" to="current, Mechanics.current, Winding.current"/>
</class>
