Spur's own. A small step's streams begin on the controller's links, and move to connections of their own when the step
has gone on for a while or has much to send. Nothing is lost or doubled when they move.

Output and input that trickle across the move:

  $ trickle='for i in $(seq 150); do echo $i; sleep 0.005; done'
  $ srun -N2 -l bash -c "$trickle" | sort -s -n -k1,1 | cut -d' ' -f2 | cmp - <(seq 150; seq 150)
  $ bash -c "$trickle" | srun cat | cmp - <(seq 150)

More than the controller carries, in the output, in the input and in the environment:

  $ srun seq 200000 | cmp - <(seq 200000)
  $ seq 200000 | srun cksum | cmp - <(seq 200000 | cksum)
  $ half=$(head -c 100000 /dev/zero | tr '\0' x)
  $ A=$half B=$half srun bash -c 'echo $((${#A} + ${#B}))'
  200000

A controller that dies as the step begins takes none of its output with it:

  $ srun bash -c "echo begun >begun; $trickle" >out &
  $ wait_for test -s begun && bed kill head KILL && bed start head
  $ wait $!
  $ seq 150 | cmp - out
