A program keeps its KillWait although the shell above it dies of the same SIGTERM, and what it prints is not lost.

  $ cat >saver <<'EOF'
  > #!/usr/bin/perl
  > $| = 1;
  > $SIG{TERM} = sub { $SIG{TERM} = 'IGNORE'; select undef, undef, undef, 0.5; print "saved\n"; exit 1 };
  > print "up\n";
  > sleep 600;
  > EOF
  $ chmod +x saver
  $ cancelled() {
  >   job=$(sbatch --parsable -o %j.out --wrap "$1; true")
  >   wait_for grep -qs up $job.out
  >   scancel $job; spur wait -Q $job
  >   grep -x saved $job.out
  > }

It is a child of the batch script.

  $ cancelled ./saver
  saved

It is a task, whose output passes through an srun in the script.

  $ cancelled 'srun ./saver'
  saved

It is the child of a task.

  $ cancelled "srun sh -c './saver; true'"
  saved

One that ignores the signal is still killed.

  $ job=$(sbatch --parsable -o %j.out --wrap "sh -c 'trap \"\" TERM; echo up; exec sleep 600'; true")
  $ wait_for grep -qs up $job.out; scancel $job; spur wait -Q $job; sacct -nXP -j $job -o State | cut -d' ' -f1
  CANCELLED
