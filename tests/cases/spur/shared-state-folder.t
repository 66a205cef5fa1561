A state folder on a network file system is kept to one process, and needs no shared memory.
Cluster: none

The library below makes every file system look like NFS.

  $ cat >nfs.c <<'END'
  > #include <sys/vfs.h>
  > int statfs(const char *path, struct statfs *found) { found->f_type = 0x6969; return 0; }
  > END
  $ cc -shared -fPIC -o nfs.so nfs.c; state=/var/spool/slurmctld
  $ start() { LD_PRELOAD=$PWD/nfs.so bed start head; wait_for scontrol ping; }
  $ start; bed start c1; sbatch -QW -w c1 -a 1-300 -o /dev/null --wrap true; sbatch -Q -H -J kept --wrap true
  $ sacct -XnP -o State | sort | uniq -c | xargs; spur backup copy >/dev/null; ls $state | grep spur.db
  300 COMPLETED
  spur.db
  spur.db-wal
  $ python3 -c "import sqlite3; sqlite3.connect('$state/spur.db', timeout=0).execute('SELECT 1 FROM jobs')" 2>&1 | tail -1
  sqlite3.OperationalError: database is locked

Nothing is lost in a crash.

  $ bed kill head; start; squeue -h -o %j; sacct -Xn -S 2020-01-01 -s CD -E now | wc -l
  kept
  300
