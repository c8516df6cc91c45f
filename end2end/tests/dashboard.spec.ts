import { button, expect, heading, link, open, region, rows, test } from "../support/test.ts";
import {
  ago,
  epcs,
  freshness,
  hear,
  KEEP_OUT,
  NORTH,
  post,
  put,
  tile,
  trespass,
} from "../support/warehouse.ts";

test.beforeEach(({ server }) => put(server, "/sites/north", NORTH));

test("reads change the map without a reload, and an alert is acknowledged in place", async ({
  page,
  server,
  signInAs,
}) => {
  await put(server, "/rules/keep-out", KEEP_OUT);
  await signInAs("supervisor");
  await open(page, "/warehouses/north");
  let loads = 0;
  page.on("load", () => loads++);
  await expect(freshness(page)).toHaveText("Live");
  await expect(tile(page, "cage")).toHaveAccessibleName("cage: 0 tags, no reader heard");
  await expect(tile(page, "gate")).toBeVisible();

  const tags = epcs(1, 3);
  await hear(server, { reader: "cage", tags, from: 20 });
  await post(server, "/sites/north/sensors", [
    "time,zone,metric,value",
    `${ago(0)},cage,temperature,-18.5`,
  ]);
  await expect(tile(page, "cage").locator(".tags")).toHaveText("3");
  await expect(tile(page, "cage").locator(".gauge")).toHaveText("−18.5°");
  await expect(region(page, "Latest moves")).toContainText("Arrived in cage");
  await expect(region(page, "Flow")).toContainText("In, at most 3 a minute");
  await expect(tile(page, "cage")).toHaveAccessibleName(/3 open alerts$/);

  const alerts = region(page, "Open alerts");
  await expect(alerts).toContainText(/Keep out.*and 2 others/);
  await button(alerts, "Acknowledge").click();
  await page.getByLabel("Note").fill("Moved them");
  await page.keyboard.press("Enter");
  await expect(alerts.getByRole("listitem")).toHaveText([/Acknowledged by supervisor: Moved them/]);
  const stored = (await server.api("GET", "/alerts")).alerts;
  expect(stored).toMatchObject(tags.map(() => ({ note: "Moved them" })));

  await tile(page, "cage").click();
  await expect(page).toHaveURL("/warehouses/north?zone=cage");
  await expect(region(page, "In cage").locator(".epc")).toHaveText(tags);
  await hear(server, { reader: "cage", tags: epcs(4) });
  await expect(region(page, "In cage")).toContainText("4 tags");
  await page.keyboard.press("Escape");
  await expect(region(page, "In cage")).toHaveCount(0);
  await expect(tile(page, "cage")).toBeFocused();
  await page.goBack();
  await link(region(page, "In cage"), tags[0]).click();
  await expect(heading(page)).toHaveText("Item");
  expect(loads).toBe(0);
});

test("a viewer sees readers' faults and the site's edits, and can change nothing", async ({
  page,
  server,
  signInAs,
}) => {
  await trespass(server, epcs(1));
  await signInAs("viewer");
  await open(page, "/warehouses/north?list=true");
  await hear(server, { reader: "spare", tags: epcs(2) });
  await post(server, "/sites/north/reads", [
    "time,reader,antenna,epc",
    `2001-01-01T00:00:00Z,dock,1,${epcs(3)}`,
  ]);
  await expect(region(page, "Readers").getByRole("listitem")).toHaveText([
    /^belt.*Never heard/,
    /^dock.*Clock .* slow/,
    /^gate.*Never heard/,
    /^spare.*1 unassigned antenna/,
    /^cage.*OK/,
  ]);
  await expect(rows(page, "Zones").filter({ hasText: "cage" })).toContainText("1 open alert");
  await expect(region(page, "Open alerts")).toContainText("Keep out");
  await expect(button(page, "Acknowledge")).toHaveCount(0);
  await expect(link(page.locator(".heading"), "Set up")).toHaveCount(0);

  const zones = [...NORTH.zones, { id: "yard", kind: "shelf" }];
  await put(server, "/sites/north", { ...NORTH, name: "Far North", zones });
  await expect(heading(page)).toHaveText("Far North");
  await expect(rows(page, "Zones")).toHaveCount(5);
  await server.api("DELETE", "/rules/keep-out");
  await expect(region(page, "Open alerts")).toContainText("No open alerts");
});

test("an old sensor value shows its age, until a new one comes", async ({
  page,
  server,
  signInAs,
}) => {
  const measure = (seconds: number, value: number) =>
    post(server, "/sites/north/sensors", [
      "time,zone,metric,value",
      `${ago(seconds)},cage,temperature,${value}`,
    ]);
  await measure(1500, 4);
  await signInAs("viewer");
  await open(page, "/warehouses/north");
  await expect(tile(page, "cage")).toContainText(/2\d min ago/);
  await link(region(page, "Floor"), "List").click();
  const row = rows(page, "Zones").filter({ hasText: "cage" });
  await expect(row).toContainText(/temperature 4°, 2\d min ago/);
  await measure(0, 5);
  await expect(row).toContainText("temperature 5°");
  await expect(row).not.toContainText("ago");
});

test("alerts that had no room come up once the others are acknowledged", async ({
  page,
  server,
  signInAs,
}) => {
  await trespass(server, epcs(1, 130));
  await signInAs("supervisor");
  await open(page, "/warehouses/north");
  const alerts = region(page, "Open alerts");
  await expect(link(alerts, "See all 130")).toBeVisible();
  const waiting = alerts.getByRole("listitem").filter({ has: button(page, "Acknowledge") });
  for (const others of [99, 29]) {
    await expect(waiting).toContainText(`and ${others} others`);
    await button(waiting, "Acknowledge").click();
    await page.keyboard.press("Enter");
  }
  await expect(waiting).toHaveCount(0);
  expect((await server.api("GET", "/alerts?state=unacknowledged")).total).toBe(0);
  await expect(freshness(page)).toHaveText("Live");
});

test("it says when it is stale, and resumes by itself", async ({
  page,
  server,
  signInAs,
  expectFailedRequest,
}) => {
  for (const cause of ["net::ERR_", 502, 401]) expectFailedRequest(cause);
  await signInAs("viewer");
  await open(page, "/warehouses/north");
  await expect(freshness(page)).toHaveText("Live");

  // As from a proxy. A browser would not try again by itself after this answer.
  let refusals = 0;
  await page.route("**/events", (route) => route.fulfill({ status: 502 }).then(() => refusals++));
  await server.stop();
  await expect(freshness(page)).toHaveText("Stale");
  await expect(page.getByRole("alert")).toContainText("The connection is lost");
  await server.resume();
  await hear(server, { reader: "dock", tags: epcs(1, 2) });
  await expect.poll(() => refusals).toBeGreaterThan(3);
  await expect(tile(page, "dock").locator(".tags")).toHaveText("0");
  await page.unrouteAll();
  await expect(freshness(page)).toHaveText("Live");
  await expect(tile(page, "dock").locator(".tags")).toHaveText("2");
  await expect(page.getByRole("alert")).toHaveCount(0);

  // A connection that stays open, and says nothing.
  server.signal("SIGSTOP");
  await expect(freshness(page)).toHaveText("Stale");
  server.signal("SIGCONT");
  await expect(freshness(page)).toHaveText("Live");

  await page.context().request.post("/api/v1/session/end");
  await expect(link(page.getByRole("alert"), "Sign in")).toBeVisible({ timeout: 90_000 });
});

test("a dashboard that failed to load tries again unasked", async ({
  page,
  signInAs,
  expectFailedRequest,
}) => {
  expectFailedRequest(502);
  await signInAs("viewer");
  await open(page, "/warehouses");
  await page.route("**/live", (route) => route.fulfill({ status: 502 }), { times: 1 });
  await link(page, /North/).click();
  await expect(page.getByRole("alert")).toContainText("HTTP 502");
  await expect(freshness(page)).toHaveText("Live");
});

test("a hidden tab gives up its connection, as does leaving the page", async ({
  page,
  server,
  signInAs,
}) => {
  const streams = new Set();
  page.on("request", (request) => request.url().endsWith("/events") && streams.add(request));
  page.on("requestfailed", (request) => streams.delete(request));
  page.on("requestfinished", (request) => streams.delete(request));
  // A browser without a window never hides a tab.
  const hide = (value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
    }, value);
  await signInAs("viewer");
  await open(page, "/warehouses/north");
  await expect(freshness(page)).toHaveText("Live");
  expect(streams.size).toBe(1);

  await hide(true);
  await expect(freshness(page)).toHaveText("Paused");
  await expect.poll(() => streams.size).toBe(0);
  await hear(server, { reader: "dock", tags: epcs(1) });
  await hide(false);
  await expect(tile(page, "dock").locator(".tags")).toHaveText("1");
  expect(streams.size).toBe(1);

  await link(page, "Alerts").first().click();
  await expect.poll(() => streams.size).toBe(0);
});
