#!/bin/sh
# Profiles mxv-pthreads with gprofng's command lines. Run it in the folder that holds the program,
# after eval "$(sonde env)".
set -e

which gprofng
gprofng --version

gprofng collect app -O experiment.2.thr.er ./mxv-pthreads -m 4000 -n 2000 -t 2
test -d experiment.2.thr.er

# Every function, then the first five rows.
gprofng display text -functions experiment.2.thr.er
gprofng display text -limit 5 -functions experiment.2.thr.er

# The kernel's own CPU time, by line and by instruction.
gprofng display text -metrics e.totalcpu -source mxv_core experiment.2.thr.er
gprofng display text -metrics e.totalcpu -disasm mxv_core experiment.2.thr.er
