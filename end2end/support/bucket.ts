import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export const KEY_ID = "the-key-id";

/** As much of S3 as a member needs, on loopback, so that a test can set the pace of a fill. */
export class Bucket {
  /** By path, from the bucket's name on. */
  readonly objects = new Map<string, Buffer>();
  /** How long it takes to store a Revit file. Packs are always quick. */
  fileDelayMs = 0;
  readonly #server = createServer((request, response) =>
    this.#answer(request, response).catch(() => response.destroy()),
  );

  static async start(): Promise<Bucket> {
    const bucket = new Bucket();
    await once(bucket.#server.listen(0, "127.0.0.1").unref(), "listening");
    return bucket;
  }

  get endpoint() {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  async #answer(request: IncomingMessage, response: ServerResponse) {
    const [path, body] = [request.url ?? "", await buffer(request)];
    if (!request.headers.authorization?.includes(`Credential=${KEY_ID}/`))
      return response.writeHead(403).end("<Error><Code>InvalidAccessKeyId</Code></Error>");
    response.setHeader("etag", '"1"').setHeader("last-modified", new Date().toUTCString());
    if (request.method === "PUT") {
      if (path.includes("/v1/files/")) await sleep(this.fileDelayMs);
      this.objects.set(path, body);
      return response.end();
    }
    if (request.method === "POST") {
      const keys = [...String(body).matchAll(/<Key>(.*?)<\/Key>/g)];
      for (const [, key] of keys) this.objects.delete(`/${path.split(/[/?]/)[1]}/${key}`);
      const deleted = keys.map(([key]) => `<Deleted>${key}</Deleted>`).join("");
      return response.end(`<DeleteResult>${deleted}</DeleteResult>`);
    }
    response.statusCode = this.objects.has(path) ? 200 : 404;
    return response.end(this.objects.get(path));
  }
}
