<model name="GeneratorProcessorTransducer" format="1">
  <doc>The classic coupled DEVS model. A generator makes jobs, and a processor works on one at a time
    and ignores those that find it busy. A transducer watches both, and when its observation ends it
    stops the generator and reports the throughput and the mean turnaround.</doc>
  <director class="DE"/>
  <property name="period" value="2.0"/>
  <property name="processingTime" value="3.0"/>
  <property name="observation" value="13.0"/>

  <entity name="Generator" class="AtomicDEVS"
          variables="job = 0; sigma = 0.0"
          timeAdvance="sigma"
          output="out = job"
          internal="job = job + 1; sigma = period"
          external="sigma = Infinity"/>

  <entity name="Processor" class="AtomicDEVS"
          variables="busy = false; job = 0; sigma = Infinity"
          timeAdvance="sigma"
          output="out = job"
          internal="busy = false; sigma = Infinity"
          external="job = busy ? job : in; sigma = busy ? remaining : processingTime; busy = true"/>

  <entity name="Transducer" class="AtomicDEVS"
          variables="arrivals = emptyArray(double); counts = false; done = 0; total = 0.0; sigma = observation"
          timeAdvance="sigma"
          output="stop = true"
          internal="sigma = Infinity"
          external="arrivals = arrived_isPresent ? arrivals.append({time}) : arrivals;
                    counts = sigma == Infinity ? false : solved_isPresent;
                    done = counts ? done + 1 : done;
                    total = counts ? total + time - arrivals(solved) : total;
                    sigma = remaining"
          report="throughput = done/observation; turnaround = total/done"/>

  <entity name="Jobs" class="TimedPlotter" title="Job numbers" xLabel="time" legend="made, solved"/>

  <connect from="Generator.out" to="Processor.in, Transducer.arrived, Jobs"/>
  <connect from="Processor.out" to="Transducer.solved, Jobs"/>
  <connect from="Transducer.stop" to="Generator.stop"/>
</model>
