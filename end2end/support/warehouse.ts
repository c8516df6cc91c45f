import type { Locator, Page } from "@playwright/test";
import type { Server } from "./server.ts";
import { expect, link, region } from "./test.ts";

/** One zone has no place on the plan. */
export const NORTH = {
  name: "North",
  zones: [
    { id: "dock", kind: "entry", x: 0, y: 0, w: 6, h: 6 },
    { id: "belt", kind: "belt", x: 7, y: 2, w: 10, h: 2 },
    { id: "cage", kind: "shelf", x: 18, y: 0, w: 6, h: 6 },
    { id: "gate", kind: "exit" },
  ],
  antennas: ["dock", "belt", "cage", "gate"].map((zone) => ({ reader: zone, port: 1, zone })),
};

export const KEEP_OUT = { name: "Keep out", kind: "forbidden", zone: "cage" };

/** Distinct SGTIN-96 codes, of serial numbers from `first`. */
export function epcs(first: number, count = 1): string[] {
  const code = (serial: number) => `3034257BF7194E40${serial.toString(16).padStart(8, "0")}`;
  return Array.from({ length: count }, (_, place) => code(first + place).toUpperCase());
}

export function put(server: Server, path: string, body: object) {
  return server.api("PUT", path, JSON.stringify(body), "application/json");
}

export function post(server: Server, path: string, lines: string[]) {
  return server.api("POST", path, lines.join("\n"), "text/csv");
}

/** A time so many seconds ago. */
export function ago(seconds: number): string {
  return new Date(Date.now() - 1000 * seconds).toISOString();
}

/** A reader's tags, heard each second from `from` seconds ago until `to` seconds ago. */
export type Hearing = { reader: string; tags: string[]; from?: number; to?: number };

export function reads(...hearings: Hearing[]): string[] {
  const lines = hearings.flatMap(({ reader, tags, from = 3, to = 0 }) =>
    Array.from({ length: from - to + 1 }, (_, second) => ago(from - second)).flatMap((time) =>
      tags.map((epc) => `${time},${reader},1,${epc},-55`),
    ),
  );
  return ["time,reader,antenna,epc,rssi", ...lines.sort()];
}

export function hear(server: Server, ...hearings: Hearing[]) {
  return post(server, "/sites/north/reads", reads(...hearings));
}

/** Puts tags in the cage, and waits for each to break the rule against that. */
export async function trespass(server: Server, tags: string[]) {
  await put(server, "/rules/keep-out", KEEP_OUT);
  await hear(server, { reader: "cage", tags, from: 20 });
  const open = async () => (await server.api("GET", "/alerts?rule=keep-out")).total;
  await expect.poll(open).toBe(tags.length);
}

/** A zone on the dashboard's map. Its name tells all that it shows. */
export function tile(page: Page, zone: string): Locator {
  return link(region(page, "Floor"), new RegExp(`^${zone}:`));
}

export function freshness(page: Page): Locator {
  return page.locator(".heading").getByRole("status");
}

export const CASES = epcs(0x5000, 2);
export const PEAS = epcs(1, 4);
const BEANS = epcs(11, 4);

/** Two cases come in cold, pass the belt one at a time, and stand in the warm until peas thaw. */
export async function stock(server: Server) {
  await put(server, "/sites/north", NORTH);
  const thawing = { kind: "exposure", metric: "temperature", above: -12, for_s: 20 };
  await put(server, "/rules/thawing", { name: "Thawing", class: "frozen", ...thawing });
  await post(server, "/items", [
    "epc,kind,product,class",
    ...CASES.map((epc) => `${epc},case,Crate,`),
    ...PEAS.map((epc) => `${epc},item,Peas,frozen`),
    ...[...BEANS, ...epcs(999)].map((epc) => `${epc},item,Beans,`),
  ]);
  await post(server, "/sites/north/sensors", [
    "time,zone,metric,value",
    `${ago(200)},dock,temperature,-20`,
    `${ago(200)},cage,temperature,15`,
  ]);
  const [first, second] = [
    [CASES[0], ...PEAS],
    [CASES[1], ...BEANS],
  ];
  await hear(
    server,
    { reader: "dock", tags: first, from: 150, to: 131 },
    { reader: "dock", tags: second, from: 150, to: 131 },
    { reader: "belt", tags: first, from: 130, to: 111 },
    { reader: "belt", tags: second, from: 100, to: 81 },
    { reader: "cage", tags: [...first, ...second], from: 80 },
  );
}
