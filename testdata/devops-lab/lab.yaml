# The dialect that fuel-devops shipped: two libvirt hosts and a rack of hardware.
template:
  name: A two-host lab
  devops_settings: !include parts/environment.yaml
