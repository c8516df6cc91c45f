import { setTimeout as sleep } from "node:timers/promises";
import { JOINERY } from "../../end2end/support/files.ts";
import { PASSWORD } from "../../end2end/support/server.ts";
import { expect, hydrated, open, signInByForm, test } from "../../end2end/support/test.ts";
import { freshness, tile } from "../../end2end/support/warehouse.ts";
import { api, FRONT, holdingFronts, host, status, warehouseNode } from "./rack.ts";
import { Probes, Reader } from "./traffic.ts";

const LONGEST_GAP_S = 5;
const LONGEST_RESUMING_S = 15;

/** Long enough for keepalived to trust an nginx that has come back. */
const SETTLING_MS = 5000;

/** Reads go to a new zone from each fault on, so a tag in it shows that the page is live again. */
const ZONES = ["start", "none", "nginx", "front", "node"];

test.use({ baseURL: FRONT });

test("the front refuses the nodes' own paths", async () => {
  // A node would answer these with 401 or 405.
  for (const path of [
    "/cluster/marks",
    "/cluster/queries",
    "/worker.WorkerService/ExecuteTask",
    "/worker.WorkerService/..",
  ]) {
    expect(await status(path), path).toBe(404);
  }
});

test("an upload of 290 MB passes the front", async () => {
  // A backup is read to its end but not stored, and the family comes after it.
  const form = new FormData();
  form.append("file", new Blob([new Uint8Array(290_000_000)]), "Door.0001.rfa");
  form.append("file", new Blob([JSON.stringify(JOINERY[0])]), "Door.json");
  const { results } = await api("POST", "/families", form);
  const outcomes = results.map(({ status }: { status: string }) => status);
  expect(outcomes.sort()).toEqual(["created", "skipped"]);
});

test("a dashboard outlives an nginx, a front and a node", async ({ page, expectFailedRequest }) => {
  for (const cause of ["net::ERR_", 502, 503, 504]) expectFailedRequest(cause);
  await api("POST", "/users", { name: "admin", password: PASSWORD, role: "admin" });
  await api("PUT", "/sites/north", {
    zones: ZONES.map((id, place) => ({ id, kind: "shelf", x: 7 * place, y: 0, w: 6, h: 6 })),
    antennas: ZONES.map((zone) => ({ reader: zone, port: 1, zone })),
  });
  await open(page, "/");
  await signInByForm(page, "admin");
  await page.waitForURL("/");
  await hydrated(page);
  await open(page, "/warehouses/north");
  let loads = 0;
  page.on("load", () => loads++);

  const untilTagsIn = (zone: string) =>
    tile(page, zone).locator(".tags", { hasText: /[1-9]/ }).waitFor({ timeout: 60_000 });
  const reader = new Reader("start");
  await untilTagsIn("start");

  async function measure(zone: string, what: string, fault: () => void, longestReadS: number) {
    const probes = new Probes();
    await sleep(1000);
    await expect(freshness(page)).toHaveText("Live");
    const begun = performance.now();
    fault();
    reader.zone = zone;
    await untilTagsIn(zone);
    const shownS = (performance.now() - begun) / 1000;
    await expect.poll(() => reader.firstAcceptedAt.has(zone)).toBe(true);
    const readS = (Number(reader.firstAcceptedAt.get(zone)) - begun) / 1000;
    const gapS = probes.longestGapMs / 1000;
    probes.stop();
    const [gap, read, shown] = [gapS, readS, shownS].map((seconds) => seconds.toFixed(1));
    console.log(`${what}: gap ${gap} s, a read accepted after ${read} s, shown after ${shown} s`);
    expect.soft(gapS, `${what}: the gap`).toBeLessThan(LONGEST_GAP_S);
    expect.soft(readS, `${what}: a read accepted`).toBeLessThan(longestReadS);
    expect.soft(shownS, `${what}: a read shown`).toBeLessThan(LONGEST_RESUMING_S);
  }

  await measure("none", "No fault", () => {}, LONGEST_GAP_S);

  expect(holdingFronts()).toHaveLength(1);
  const [first] = holdingFronts();
  await measure("nginx", "nginx killed", () => host(first, "kill", "nginx"), LONGEST_GAP_S);
  host(first, "start", "nginx");
  await sleep(SETTLING_MS);
  expect(holdingFronts()).toEqual([first === "front1" ? "front2" : "front1"]);

  const [second] = holdingFronts();
  await measure("front", "Front dead", () => host(second, "die"), LONGEST_GAP_S);
  expect(holdingFronts()).toEqual([first]);

  const node = await warehouseNode();
  await measure("node", "Warehouses' node dead", () => host(node, "die"), LONGEST_RESUMING_S);
  expect(await warehouseNode()).not.toBe(node);

  const sent = await reader.stop();
  const { rows } = await api("POST", "/sql", { sql: "SELECT count(*) FROM reads" });
  expect(Number(rows[0][0]), "reads stored").toBe(sent);
  console.log(`${sent} reads were sent, and as many are stored`);
  await expect(freshness(page)).toHaveText("Live");
  expect(loads).toBe(0);
});
