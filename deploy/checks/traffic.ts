import { setTimeout as sleep } from "node:timers/promises";
import { epcs, reads } from "../../end2end/support/warehouse.ts";
import { api, status } from "./rack.ts";

const PROBE_EVERY_MS = 100;
const POST_EVERY_MS = 500;
const POST_TIMEOUT_MS = 5000;

/** Asks a node for its health through the front, without waiting for earlier answers. */
export class Probes {
  #answeredAt = performance.now();
  #longestGapMs = 0;
  readonly #timer = setInterval(async () => {
    if ((await status("/healthz")) === 200) {
      this.#longestGapMs = this.longestGapMs;
      this.#answeredAt = performance.now();
    }
  }, PROBE_EVERY_MS).unref();

  get longestGapMs() {
    return Math.max(this.#longestGapMs, performance.now() - this.#answeredAt);
  }

  stop() {
    clearInterval(this.#timer);
  }
}

/** Posts one new tag after another, and sends each batch again until it is accepted. */
export class Reader {
  /** Where the next tags are heard. */
  zone: string;
  /** By zone. */
  readonly firstAcceptedAt = new Map<string, number>();
  readonly #batches: Promise<number>[] = [];
  readonly #timer = setInterval(() => this.#batches.push(this.#post()), POST_EVERY_MS).unref();

  constructor(zone: string) {
    this.zone = zone;
  }

  async #post(): Promise<number> {
    const zone = this.zone;
    const lines = reads({ reader: zone, tags: epcs(this.#batches.length + 1) });
    for (;;) {
      try {
        const timeout = AbortSignal.timeout(POST_TIMEOUT_MS);
        await api("POST", "/sites/north/reads", lines.join("\n"), timeout);
        if (!this.firstAcceptedAt.has(zone)) this.firstAcceptedAt.set(zone, performance.now());
        return lines.length - 1;
      } catch {
        await sleep(POST_EVERY_MS, null, { ref: false });
      }
    }
  }

  /** Gives the number of reads, once all are accepted. */
  async stop(): Promise<number> {
    clearInterval(this.#timer);
    return (await Promise.all(this.#batches)).reduce((sum, count) => sum + count, 0);
  }
}
