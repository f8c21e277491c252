//! `scripts/slurm-sweep`, with stand-ins for Slurm's commands and for `compare`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

struct Cluster(TempDir);

impl Cluster {
    fn new(config: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mock = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/harness/mock-slurm");
        for name in ["sbatch", "squeue", "scontrol", "compare"] {
            symlink(&mock, folder.path().join(name)).unwrap();
        }
        fs::write(folder.path().join("config"), config).unwrap();
        fs::write(folder.path().join("queue"), "").unwrap();
        Self(folder)
    }

    /// Runs the script, and gives its message if it fails.
    fn sweep(&self, shards: usize, option: &str) -> Result<(), String> {
        self.sweep_with(shards, &[option])
    }

    fn sweep_with(&self, shards: usize, options: &[&str]) -> Result<(), String> {
        let folder = self.0.path();
        let output = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/slurm-sweep"))
            .args([&shards.to_string(), "the results"])
            .args(options)
            .current_dir(folder)
            .env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()))
            .env("COMPARE", "compare")
            .output()
            .unwrap();
        output.status.success().then_some(()).ok_or(String::from_utf8(output.stderr).unwrap())
    }

    /// Empties the queue. A job is listed as its array and first shard, or as its dependency.
    fn drain(&self) -> Vec<String> {
        let path = self.0.path().join("queue");
        let queue = fs::read_to_string(&path).unwrap();
        fs::write(path, "").unwrap();
        queue.lines().map(|job| job.split_once(' ').unwrap().1.into()).collect()
    }

    fn finish(&self, shard: usize) {
        let folder = self.0.path().join(format!("the results/shards/{shard}"));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("shard.bin"), "").unwrap();
    }
}

#[test]
fn missing_shards_go_in_ranges_that_fit_the_clusters_arrays() {
    let limits = [
        "MaxArraySize   = 1001",
        "MaxArraySize = 9999\nSchedulerParameters = max_array_tasks=1001",
    ];
    for config in limits {
        let cluster = Cluster::new(config);
        cluster.sweep(1042, "--good").unwrap();
        assert_eq!(cluster.drain(), ["0-1000 from 0", "0-40 from 1001", "afterok:1:2"]);
        [0, 2, 1041].into_iter().for_each(|shard| cluster.finish(shard));
        cluster.sweep(1042, "--good").unwrap();
        assert_eq!(cluster.drain(), ["1,3-1000 from 0", "0-39 from 1001", "afterok:1:2"]);
    }
}

#[test]
fn a_long_list_of_scattered_shards_is_split() {
    let cluster = Cluster::new("MaxArraySize = 5000");
    (0..2200).step_by(2).for_each(|shard| cluster.finish(shard));
    cluster.sweep(2200, "--good").unwrap();
    let jobs = cluster.drain();
    let lists: Vec<_> = jobs.iter().filter_map(|job| job.strip_suffix(" from 0")).collect();
    assert!(lists.iter().all(|list| list.len() < 4096));
    assert!(lists.join(",").split(',').eq((1..2200).step_by(2).map(|shard| shard.to_string())));
}

#[test]
fn nothing_is_submitted_twice_and_only_a_started_sweep_holds_the_folder() {
    let cluster = Cluster::new("MaxArraySize = 1001");
    assert!(cluster.sweep(3, "--mistyped").unwrap_err().contains("unexpected argument"));
    cluster.sweep(3, "--good").unwrap();
    cluster.sweep(3, "--good").unwrap();
    assert!(cluster.sweep(4, "--good").unwrap_err().contains("holds another sweep"));
    assert_eq!(cluster.drain(), ["0-2 from 0", "afterok:1"]);

    // Those jobs have ended without a result, so the folder is free.
    cluster.sweep(4, "--good").unwrap();
    assert_eq!(cluster.drain(), ["0-3 from 0", "afterok:1"]);
    cluster.finish(0);
    assert!(cluster.sweep(3, "--good").unwrap_err().contains("holds another sweep"));
}

#[test]
fn any_program_is_run_for_each_unfinished_shard_and_then_whole() {
    let cluster = Cluster::new("MaxArraySize = 1001");
    assert!(
        cluster.sweep_with(3, &["--", "absent"]).unwrap_err().contains("absent is not a program")
    );
    cluster.sweep_with(3, &["--", "printenv", "MANYARMS_SHARD"]).unwrap();
    assert_eq!(cluster.drain(), ["0-2 from 0", "afterok:1"]);

    // The first job is the array, and this is its task 1.
    let task = Command::new("sh")
        .arg("job1")
        .current_dir(cluster.0.path())
        .env("SLURM_ARRAY_TASK_ID", "1")
        .output();
    assert_eq!(task.unwrap().stdout, b"1/3\n");
    cluster.sweep_with(3, &["--", "printenv", "MANYARMS_SHARD"]).unwrap();
    assert_eq!(cluster.drain(), ["0,2 from 0", "afterok:1"]);
}
