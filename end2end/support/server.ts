import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { basename, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Family, File } from "./files.ts";

export const BINARY = resolve(process.env.TALLYARD_BINARY ?? "../target/debug/tallyard");

const TOKEN = randomUUID();
const CLUSTER_SECRET = randomUUID();

export const PASSWORD = "a password for tests";

export type Role = "viewer" | "librarian" | "supervisor" | "admin";

/** The real binary, on a folder and a port of its own. */
export class Server {
  url = "";
  setupLink = "";
  log = "";
  /** Excuses the errors in the log that the test brings about. */
  expectedErrors?: RegExp;
  readonly #flags: string[];
  #process: ChildProcessWithoutNullStreams;

  private constructor(data: string, flags: string[]) {
    this.#flags = ["--data", data, ...flags];
    this.#process = this.#spawn("127.0.0.1:0");
  }

  #spawn(address: string) {
    const child = spawn(BINARY, ["serve", ...this.#flags, "--listen", address], {
      env: {
        PATH: process.env.PATH,
        TALLYARD_ADMIN_TOKEN: TOKEN,
        TALLYARD_CLUSTER_SECRET: CLUSTER_SECRET,
      },
    });
    child.stderr.on("data", (text) => {
      this.log += text;
    });
    return child;
  }

  static async start(data: string, ...flags: string[]): Promise<Server> {
    const server = new Server(data, flags);
    await once(server.#process, "spawn");
    for await (const line of createInterface(server.#process.stdout)) {
      const link = line.match(/http:\S+\/setup\S+/)?.[0];
      if (link) {
        server.setupLink = link;
        server.url = new URL(link).origin;
        return server;
      }
    }
    throw new Error(`${basename(BINARY)} ended without printing its set-up link.\n${server.log}`);
  }

  async stop() {
    if (this.#process.kill("SIGKILL")) await once(this.#process, "exit");
  }

  /** Starts it again after `stop`, at the same address. */
  async resume() {
    this.#process = this.#spawn(new URL(this.url).host);
    for await (const line of createInterface(this.#process.stdout)) {
      if (line.includes(this.url)) return;
    }
    throw new Error(`${basename(BINARY)} did not start again.\n${this.log}`);
  }

  signal(signal: NodeJS.Signals) {
    this.#process.kill(signal);
  }

  /** Calls the API as an admin, and fails unless it succeeds. */
  async api(method: string, path: string, body?: BodyInit, type?: string) {
    const headers = {
      authorization: `Bearer ${TOKEN}`,
      ...(type && { "content-type": type }),
    };
    const response = await fetch(`${this.url}/api/v1${path}`, { method, headers, body });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response.status === 204 ? null : response.json();
  }

  /** Each account is named after its role. */
  async addUser(role: Role) {
    const user = JSON.stringify({ name: role, password: PASSWORD, role });
    await this.api("POST", "/users", user, "application/json");
  }

  /** Gives the families' ids. */
  async addFamilies(...families: Family[]): Promise<string[]> {
    const lines = families.map((family) => JSON.stringify(family)).join("\n");
    return ids(await this.api("POST", "/families", lines, "application/x-ndjson"));
  }

  async addFiles(files: File[]): Promise<string[]> {
    const form = new FormData();
    for (const { name, buffer } of files)
      form.append("file", new Blob([new Uint8Array(buffer)]), name);
    return ids(await this.api("POST", "/families", form));
  }

  async sql(sql: string): Promise<string[][]> {
    return (await this.api("POST", "/sql", JSON.stringify({ sql }), "application/json")).rows;
  }
}

function ids(answer: { results: { id: string | null; error: string | null }[] }): string[] {
  return answer.results.map(({ id, error }) => {
    if (id === null) throw new Error(`A test's family was refused: ${error}`);
    return id;
  });
}
