Every port on which a step's MPI helper listens turns other users away, and goes on serving its own.

  $ cat >knock.py <<'END'
  > import socket, sys
  > for port in sys.argv[1:]:
  >     with socket.create_connection(("127.0.0.1", int(port)), timeout=2) as line:
  >         try:
  >             print("closed" if line.recv(1) == b"" else "answered")
  >         except TimeoutError:
  >             print("open")
  > END
  $ ports() { bed on c1 ss -Hltn | grep -oP '127.0.0.1:\K\d+'; }
  $ knock() { bed on c1 setpriv --reuid $1 --regid $1 --clear-groups python3 knock.py $(ports) | xargs; }
  $ bed as user1 srun -Q --mpi=pmix -w c1 wait_for test -e go &
  $ export -f ports; wait_output 1 bash -c 'ports | wc -l'
  1

libpmix opens a port of its own when the first task calls.

  $ knock 5001; wait_output 2 bash -c 'ports | wc -l'
  open
  2
  $ knock 5002; knock 5001
  closed closed
  open open
  $ touch go; wait
