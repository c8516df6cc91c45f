import { execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";

const DEBIANS = "/usr/lib/postgresql";

/** PostgreSQL will not run as root. */
const OWNER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

/** A server that listens only on a socket in its own folder. `scripts/servers` installs it. */
export class Postgres {
  readonly #folder = mkdtempSync(join(tmpdir(), "tallyard-"));
  readonly url = `postgres://tests@localhost/postgres?host=${this.#folder}`;

  constructor() {
    if (OWNER) chownSync(this.#folder, OWNER.uid, OWNER.gid);
    this.#run(
      "initdb",
      "--no-sync",
      "--no-locale",
      "--encoding=UTF8",
      "--auth=trust",
      "-U",
      "tests",
    );
    this.#run("pg_ctl", "start", "--log=log", "-o", `-h '' -k ${this.#folder} -F`);
  }

  stop() {
    this.#run("pg_ctl", "stop", "--mode=immediate");
    rmSync(this.#folder, { recursive: true });
  }

  #run(program: string, ...options: string[]) {
    const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
    const debians = existsSync(DEBIANS) ? readdirSync(DEBIANS).map((it) => join(DEBIANS, it)) : [];
    const prefixes = [join(cache, "tallyard/postgresql"), ...debians];
    const PATH = [process.env.PATH, ...prefixes.map((it) => join(it, "bin"))].join(":");
    const env = { PATH, PGDATA: join(this.#folder, "data") };
    execFileSync(program, options, { cwd: this.#folder, env, stdio: "pipe", ...OWNER });
  }
}
