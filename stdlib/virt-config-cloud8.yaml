# Laid over virt-config.yaml when `cloudsource` names release 8, as `GM8+up` does.
sles_distro_id: sles12sp3-x86_64
sles_image: cleanvm-jeos-lvm-SLE12SP3
