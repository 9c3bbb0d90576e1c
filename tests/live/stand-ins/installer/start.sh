#!/bin/sh
stand-in-installer >/dev/console 2>&1 || echo "INSTALLER-STOPPED" >/dev/console
sleep 600
