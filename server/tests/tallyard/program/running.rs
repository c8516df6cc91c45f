//! Starts the real binary.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Lines},
    path::Path,
    process::{Child, ChildStdout, Command, ExitStatus, Stdio},
};

use reqwest::{Method, RequestBuilder, redirect};
use serde_json::Value;

pub const ADMIN_TOKEN: &str = "the-admin-token-of-the-tests";

/// The binary, with none of the settings of whoever runs the tests.
pub fn tallyard(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tallyard"));
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("TALLYARD_") {
            command.env_remove(name);
        }
    }
    command.current_dir(folder);
    command
}

/// Runs a command to its end.
#[track_caller]
pub fn expect_exit(code: i32, command: &mut Command) -> Printed {
    let output = command.output().unwrap();
    let printed = Printed {
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    };
    assert_eq!(output.status.code(), Some(code), "{printed:#?}");
    printed
}

#[derive(Debug)]
pub struct Printed {
    pub out: String,
    pub err: String,
}

/// A server on a free port, with its data and its log in `folder`. It is killed when dropped.
pub struct Server<'a> {
    pub url: String,
    folder: &'a Path,
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
    http: reqwest::Client,
}

impl<'a> Server<'a> {
    pub fn start(folder: &'a Path, arguments: &[&str]) -> Self {
        Self::start_at("127.0.0.1:0", folder, arguments)
    }

    pub fn start_at(address: &str, folder: &'a Path, arguments: &[&str]) -> Self {
        Self::start_as(
            tallyard(folder).args(arguments).args(["--listen", address]),
            folder,
        )
    }

    pub fn start_as(command: &mut Command, folder: &'a Path) -> Self {
        let mut process = command
            .env("TALLYARD_ADMIN_TOKEN", ADMIN_TOKEN)
            .stdout(Stdio::piped())
            .stderr(File::create(folder.join("log")).unwrap())
            .spawn()
            .unwrap();
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none());
        let mut server = Self {
            url: String::new(),
            folder,
            output: BufReader::new(process.stdout.take().unwrap()).lines(),
            process,
            http: http.build().unwrap(),
        };
        server.url = server.printed_after("Listening on ");
        server
    }

    /// The rest of the next line of output that has `words`.
    pub fn printed_after(&mut self, words: &str) -> String {
        let mut lines = self.output.by_ref().map(Result::unwrap);
        let rest = lines.find_map(|line| Some(line.split_once(words)?.1.to_owned()));
        rest.unwrap_or_else(|| {
            panic!(
                "the server ended without printing {words:?}:\n{}",
                self.log()
            )
        })
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.join("log")).unwrap()
    }

    /// A command that talks to this server, as an admin.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = tallyard(self.folder);
        command
            .args(arguments)
            .env("TALLYARD_SERVER", &self.url)
            .env("TALLYARD_TOKEN", ADMIN_TOKEN);
        command
    }

    pub fn rows(&self, sql: &str) -> Value {
        let printed = expect_exit(0, &mut self.command(&["sql", sql, "--format", "json"]));
        serde_json::from_str::<Value>(&printed.out).unwrap()["rows"].take()
    }

    /// Has no credentials yet.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url))
    }

    /// Sends a plain form, and gives the page that it leads to.
    pub async fn form(&self, path: &str, fields: &[(&str, &str)]) -> String {
        let response = self
            .request(Method::POST, path)
            .form(fields)
            .send()
            .await
            .unwrap();
        response.headers()["location"].to_str().unwrap().to_owned()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.process.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }

    /// In user mode, so far. Linux counts a hundred a second.
    pub fn processor_ticks(&self) -> u64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.process.id())).unwrap();
        stat.split(' ').nth(13).unwrap().parse().unwrap()
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.process.wait().unwrap()
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
