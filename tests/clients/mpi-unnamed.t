When nothing names an MPI type, a program that srun starts forms one world whatever library it uses, and a world that
loses a rank is ended with that rank's name.
Cluster: none

  $ sed -i '/^MpiDefault=/d' /etc/slurm/slurm.conf
  $ for name in head $(</run/bed/nodes); do bed start $name; done; wait_for bed ready
  $ cat >allreduce.c <<'END'
  > #include <mpi.h>
  > #include <stdio.h>
  > #include <stdlib.h>
  > #include <string.h>
  > #include <unistd.h>
  > int main(int argc, char **argv) {
  >   int rank, size, sum, neighbours;
  >   MPI_Comm node;
  >   MPI_Init(&argc, &argv);
  >   MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  >   MPI_Comm_size(MPI_COMM_WORLD, &size);
  >   if (argc > 1 && rank == size - 1) strcmp(argv[1], "abort") ? _Exit(9) : (void)(MPI_Abort(MPI_COMM_WORLD, 7), pause());
  >   int mine = rank + 1;
  >   MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  >   MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  >   MPI_Comm_size(node, &neighbours);
  >   printf("%d of %d with %d: %d\n", rank, size, neighbours, sum);
  >   return MPI_Finalize();
  > }
  > END
  $ mpicc.openmpi -o ompi4 allreduce.c
  $ OMPI_CC=gcc /opt/spur-clients/bin/mpicc -o ompi5 allreduce.c
  $ MPICH_CC=gcc /opt/spur-clients-mpich/bin/mpicc -o mpich allreduce.c -Wl,-rpath,/opt/spur-clients-mpich/lib
  $ export TMPDIR=$PWD OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=eth0 OMPI_MCA_mpi_yield_when_idle=1
  $ export MPIR_CVAR_CH4_NETMOD=ofi FI_PROVIDER=tcp FI_TCP_IFACE=eth0
  $ run() { bed as user1 timeout 60 srun -Q "$@"; }
  $ world() { run "$@" 2>errors | sort | paste -sd'|'; }

The program may be behind a script, and be the only task.

  $ for mpi in ompi4 ompi5 mpich; do world -N2 -n3 -m cyclic sh -c "./$mpi"; world ./$mpi; done
  0 of 3 with 2: 6|1 of 3 with 1: 6|2 of 3 with 2: 6
  0 of 1 with 1: 1
  0 of 3 with 2: 6|1 of 3 with 1: 6|2 of 3 with 2: 6
  0 of 1 with 1: 1
  0 of 3 with 2: 6|1 of 3 with 1: 6|2 of 3 with 2: 6
  0 of 1 with 1: 1

A task may run one program after another.

  $ for mpi in ompi4 ompi5 mpich; do world -N2 sh -c "./$mpi && ./$mpi"; done
  0 of 2 with 1: 3|0 of 2 with 1: 3|1 of 2 with 1: 3|1 of 2 with 1: 3
  0 of 2 with 1: 3|0 of 2 with 1: 3|1 of 2 with 1: 3|1 of 2 with 1: 3
  0 of 2 with 1: 3|0 of 2 with 1: 3|1 of 2 with 1: 3|1 of 2 with 1: 3

The components of a heterogeneous step are one world.

  $ for mpi in ompi4 mpich; do world -w c1 -n1 ./$mpi : -p gpu -w g1 -n2 ./$mpi; done
  0 of 3 with 1: 6|1 of 3 with 2: 6|2 of 3 with 2: 6
  0 of 3 with 1: 6|1 of 3 with 2: 6|2 of 3 with 2: 6

Open MPI can fetch addresses one at a time.

  $ OMPI_MCA_pmix_base_async_modex=1 OMPI_MCA_pmix_base_collect_data=0 world -N2 ./ompi4
  0 of 2 with 1: 3|1 of 2 with 1: 3

The libraries' own launchers still work.

  $ launch() { bed as user1 sbatch -Q -W -N2 --ntasks-per-node=1 -o launched --wrap "$*"; sort launched | paste -sd'|'; }
  $ launch /opt/spur-clients-mpich/bin/mpiexec ./mpich
  0 of 2 with 1: 3|1 of 2 with 1: 3
  $ launch /opt/spur-clients/bin/mpirun --bind-to none ./ompi5
  0 of 2 with 1: 3|1 of 2 with 1: 3
  $ world -c2 /opt/spur-clients-mpich/bin/mpiexec -launcher fork -n 2 ./mpich
  0 of 2 with 2: 3|1 of 2 with 2: 3
  $ world -c2 mpirun.openmpi --oversubscribe --bind-to none -n 2 ./ompi4
  0 of 2 with 2: 3|1 of 2 with 2: 3
  $ world -c2 /opt/spur-clients/bin/mpirun --oversubscribe --bind-to none -n 2 ./ompi5
  0 of 2 with 2: 3|1 of 2 with 2: 3

The first that srun says of a failure is which rank it was.

  $ failure() { run -N2 "$@" 2>errors; echo "status $?: $(grep -m1 '^srun:' errors)"; }
  $ for mpi in ompi4 mpich; do failure ./$mpi abort; done
  status 7: srun: error: c2: task 1: Aborted the MPI world with code 7
  status 7: srun: error: c2: task 1: Aborted the MPI world with code 7
  $ for mpi in ompi4 mpich; do failure ./$mpi exit; done
  status 9: srun: error: c2: task 1: * (glob)
  status 9: srun: error: c2: task 1: * (glob)
  $ failure sh -c '[ $SLURM_PROCID = 1 ] || exec ./ompi4'
  status 1: srun: error: c2: task 1: Left the other MPI ranks waiting (Exited with exit code 0)
  $ printf '0 ./mpich\n1 ./missing\n' >programs; run -N2 --multi-prog programs 2>&1 | head -1
  slurmstepd: error: c2: task 1: execve(): ./missing: No such file or directory

Nothing is left behind.

  $ wait_for bed ready; wait_output '^0$' pgrep -c spur-mpi
  0
