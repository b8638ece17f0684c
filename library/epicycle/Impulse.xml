<class name="Impulse" mass1="1.0" mass2="1.0" restitution="1.0"
       _reads="mass1 = impulse1.mass; mass2 = impulse2.mass">
  <doc>Turns the closing speed of two bodies into the equal and opposite impulses that part them at
    `restitution` times that speed. They follow one microstep later, which is what makes a
    collision constructive. It reads the masses of the bodies; one that has no body may be Infinity.</doc>
  <port name="speed" direction="input"/>
  <port name="impulse1" direction="output"/>
  <port name="impulse2" direction="output"/>

  <entity name="delay" class="MicrostepDelay"/>
  <entity name="action" class="Scale" factor="(1 + restitution)/(1.0/mass1 + 1.0/mass2)"/>
  <entity name="reaction" class="Scale" factor="-1"/>

  <connect from="speed" to="delay"/>
  <connect from="delay" to="action"/>
  <connect from="action" to="impulse2, reaction"/>
  <connect from="reaction" to="impulse1"/>
</class>
