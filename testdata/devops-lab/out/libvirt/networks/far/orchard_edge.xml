<network>
  <name>orchard_edge</name>
  <uuid>57b42172-50c0-3343-ad26-b380c7bc7bae</uuid>
  <forward mode="route"/>
  <bridge name="rka7ecaa24" stp="on" delay="0"/>
  <dns>
    <host ip="10.60.1.10">
      <hostname>master.lab.example.net</hostname>
      <hostname>master</hostname>
    </host>
    <host ip="10.60.1.100">
      <hostname>store.lab.example.net</hostname>
      <hostname>store</hostname>
    </host>
    <host ip="10.60.2.2">
      <hostname>store-storage.lab.example.net</hostname>
      <hostname>store-storage</hostname>
    </host>
    <host ip="10.60.2.3">
      <hostname>master-storage.lab.example.net</hostname>
      <hostname>master-storage</hostname>
    </host>
    <host ip="10.60.3.2">
      <hostname>proxy.lab.example.net</hostname>
      <hostname>proxy</hostname>
    </host>
    <host ip="192.0.2.66">
      <hostname>compute.lab.example.net</hostname>
      <hostname>compute</hostname>
    </host>
  </dns>
  <ip address="10.60.3.1" prefix="24"/>
</network>
