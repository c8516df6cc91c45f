import { execFileSync } from "node:child_process";
import { get } from "node:https";
import { fileURLToPath } from "node:url";

export const SHARED_ADDRESS = "10.0.0.10";
export const FRONT = `https://${SHARED_ADDRESS}`;

const HOST = fileURLToPath(new URL("host", import.meta.url));

export function host(name: string, ...action: ["start" | "kill", "nginx"] | ["die"]) {
  execFileSync(HOST, [name, ...action]);
}

/** The fronts that have the shared address on a live link. */
export function holdingFronts(): string[] {
  const addresses = (name: string) => execFileSync("ip", ["-n", name, "address", "show", "up"]);
  return ["front1", "front2"].filter((name) => addresses(name).includes(` ${SHARED_ADDRESS}/`));
}

export async function warehouseNode(): Promise<string> {
  const nodes: { address: string; duties: string[] }[] = (await api("GET", "/nodes")).nodes;
  const holder = nodes.find(({ duties }) => duties.includes("warehouses"));
  if (!holder) throw new Error("No node runs the warehouses.");
  return holder.address.replace(/^10\.0\.0\.2(\d):3000$/, "node$1");
}

/** Calls the API through the front as an admin, and fails unless it succeeds. */
export async function api(
  method: string,
  path: string,
  body?: string | FormData | object,
  signal?: AbortSignal,
) {
  const isJson = typeof body === "object" && !(body instanceof FormData);
  const response = await fetch(`${FRONT}/api/v1${path}`, {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      authorization: `Bearer ${process.env.TALLYARD_TOKEN}`,
      ...(isJson && { "content-type": "application/json" }),
    },
  });
  if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
  return response.json();
}

/** Asks on a new connection, for the path exactly as given. It is 0 if no answer comes. */
export function status(path: string): Promise<number> {
  const request = { host: SHARED_ADDRESS, path, agent: false, signal: AbortSignal.timeout(5000) };
  return new Promise((resolve) =>
    get(request, (answer) => resolve(answer.resume().statusCode ?? 0)).on("error", () =>
      resolve(0),
    ),
  );
}
