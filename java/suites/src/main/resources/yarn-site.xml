<?xml version="1.0"?>
<configuration>
  <property>
    <name>yarn.scheduler.hsmrpl.policy</name>
    <value>${hsmrpl.policy}</value>
  </property>
</configuration>
