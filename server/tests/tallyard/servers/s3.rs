//! SeaweedFS, as an S3 server that checks signatures.

use std::{
    fs::{self, File},
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;

use super::{Port, installed};

pub const ACCESS_KEY: &str = "the-tests-access-key";
pub const SECRET_KEY: &str = "the-tests-secret-key";
pub const REGION: &str = "us-east-1";

const PATIENCE: Duration = Duration::from_secs(120);

/// The parts of SeaweedFS, in the order of `S3::ports`.
const PARTS: [&str; 4] = ["master", "volume", "filer", "s3"];
const MASTER: usize = 0;
const GATEWAY: usize = 3;

/// It is killed, and its data deleted, when dropped. Its methods block.
pub struct S3 {
    /// For each part, HTTP and gRPC.
    ports: [[Port; 2]; 4],
    process: Option<Child>,
    folder: TempDir,
}

impl S3 {
    pub fn start(buckets: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let identities = format!(
            r#"{{"identities": [{{"name": "tests", "actions": ["Admin"],
                "credentials": [{{"accessKey": "{ACCESS_KEY}", "secretKey": "{SECRET_KEY}"}}]}}]}}"#
        );
        fs::write(folder.path().join("identities.json"), identities).unwrap();
        let mut server = Self {
            ports: PARTS.map(|_| [Port::claim(), Port::claim()]),
            process: None,
            folder,
        };
        server.restart();
        for bucket in buckets {
            let mut create = server.curl(GATEWAY, bucket);
            create.args([
                "--request",
                "PUT",
                "--aws-sigv4",
                &format!("aws:amz:{REGION}:s3"),
            ]);
            create.args(["--user", &format!("{ACCESS_KEY}:{SECRET_KEY}")]);
            create.args(["--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]);
            server.wait_for(create, "");
        }
        server
    }

    /// Such as `http://127.0.0.1:20123`. It is the same after a restart.
    pub fn endpoint(&self) -> String {
        format!("http://127.0.0.1:{}", self.ports[GATEWAY][0].number)
    }

    /// Kills it, as a crash would.
    pub fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }

    /// Starts it on the data that it had, stopping it first if it runs.
    pub fn restart(&mut self) {
        self.stop();
        let log = File::create(self.folder.path().join("log")).unwrap();
        let mut command = Command::new(installed("weed"));
        command
            .current_dir(&self.folder)
            .env_clear()
            .env("HOME", self.folder.path())
            .env("WEED_MASTER_VOLUME_GROWTH_COPY_1", "1")
            .args(["-logtostderr", "server", "-dir=.", "-ip=127.0.0.1"])
            .args(["-master.telemetry=false", "-master.peers=none"])
            .args(["-master.volumeSizeLimitMB=1024", "-volume.max=100"])
            .args(["-volume.minFreeSpace=0", "-filer.localSocket=filer.sock"])
            .args(["-s3", "-s3.config=identities.json", "-s3.port.iceberg=0"])
            .arg("-s3.localSocket=s3.sock")
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        for (part, [http, grpc]) in PARTS.iter().zip(&self.ports) {
            command.arg(format!("-{part}.port={}", http.number));
            command.arg(format!("-{part}.port.grpc={}", grpc.number));
        }
        self.process = Some(command.spawn().unwrap());
        self.wait_for(self.curl(MASTER, "dir/status"), "PublicUrl");
        self.wait_for(self.curl(GATEWAY, "healthz"), "");
    }

    fn curl(&self, part: usize, path: &str) -> Command {
        let mut curl = Command::new("curl");
        curl.args(["--disable", "--fail", "--noproxy", "*", "--max-time", "60"]);
        curl.arg(format!(
            "http://127.0.0.1:{}/{path}",
            self.ports[part][0].number
        ));
        curl
    }

    /// Repeats a request until it succeeds with `words` in its answer.
    fn wait_for(&mut self, mut request: Command, words: &str) {
        let started = Instant::now();
        loop {
            let answer = request.output().unwrap();
            if answer.status.success() && String::from_utf8_lossy(&answer.stdout).contains(words) {
                return;
            }
            let ended = self.process.as_mut().unwrap().try_wait().unwrap();
            if ended.is_some() || started.elapsed() > PATIENCE {
                let log = fs::read_to_string(self.folder.path().join("log")).unwrap();
                panic!("SeaweedFS did not answer {request:?}:\n{log}");
            }
            thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for S3 {
    fn drop(&mut self) {
        self.stop();
    }
}
