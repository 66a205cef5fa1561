A step's output arrives whole and in order while its agents are killed, whether srun is on the same machine or not.

  $ cat >talk.sh <<'END'
  > for round in 1 2 3; do until [ -e go.$round ]; do sleep 0.1; done; seq 200000; done
  > END
  $ srun -Q -w c1 sh talk.sh >far & far=$!
  $ bed on c1 srun -Q -w c1 sh talk.sh >near & near=$!
  $ for round in 1 2 3; do
  >   touch go.$round; for file in far near; do wait_for awk "END {exit NR <= $(((round - 1) * 200000))}" $file; done
  >   bed kill c1; bed start c1
  > done
  $ wait $far && wait $near
  $ for file in far near; do for round in 1 2 3; do seq 200000; done | cmp - $file; done
  $ wait_for bed ready
