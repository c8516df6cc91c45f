import { button, expect, link, open, rows, test } from "../support/test.ts";
import { epcs, NORTH, put, trespass } from "../support/warehouse.ts";

test.beforeEach(async ({ server, signInAs }) => {
  await put(server, "/sites/north", NORTH);
  await signInAs("supervisor");
});

test("alerts are filtered in the address, and acknowledged singly or together", async ({
  page,
  server,
}) => {
  await put(server, "/sites/south", { name: "South" });
  await open(page, "/alerts");
  await expect(page.getByText("No open alerts")).toBeVisible();
  await trespass(server, epcs(1, 4));
  const alerts = rows(page, "Alerts");
  await expect(alerts).toHaveCount(4);

  await button(alerts.first(), "Acknowledge").click();
  await page.getByLabel("Note").fill("A test pallet");
  await button(page.getByRole("dialog"), "Acknowledge").click();
  await expect(alerts.first()).toContainText(/supervisor.*A test pallet/);

  await link(page, "Unacknowledged").click();
  await expect(alerts).toHaveCount(3);
  await page.getByLabel("Select all").check();
  await alerts.first().getByRole("checkbox").uncheck();
  const spared = await alerts.first().locator(".epc").innerText();
  await button(page, "Acknowledge 2 selected").click();
  await page.keyboard.press("Enter");
  await expect(alerts.locator(".epc")).toHaveText([spared]);

  await page.getByLabel("Warehouse").selectOption("South");
  await expect(page).toHaveURL("/alerts?state=unacknowledged&site=south");
  await expect(page.getByText("Nothing to acknowledge")).toBeVisible();
  await page.goBack();
  await expect(alerts).toHaveCount(1);

  await server.api("DELETE", "/rules/keep-out");
  await link(page, "Cleared").click();
  await expect(alerts).toHaveCount(4);
  await expect(alerts.first()).toContainText("Cleared");
});

type Case = { typed: Record<string, string>; stored: Record<string, unknown>; sentence: string };

const KINDS: Record<string, Case> = {
  "Exposed beyond a limit": {
    typed: {
      "Class of tag": "frozen",
      "Unless in a container of class": "freezer",
      Above: "-12.5",
      For: "90",
    },
    stored: { kind: "exposure", metric: "temperature", above: -12.5, for_s: 5400 },
    sentence:
      "a tag of class “frozen” is where the temperature is above −12.5° for 90 minutes at a " +
      "stretch, unless it is in a container of class “freezer”",
  },
  "Dwells too long": {
    typed: { For: "120" },
    stored: { kind: "dwell", for_s: 7200 },
    sentence: "a tag stays in any one zone for 2 hours",
  },
  Missing: {
    typed: { For: "1440" },
    stored: { kind: "missing", for_s: 86400 },
    sentence: "a tag that has not left goes unheard for 1 day",
  },
  "In a forbidden zone": {
    typed: { Zone: "cage" },
    stored: { kind: "forbidden", zone: "cage", for_s: 0 },
    sentence: "a tag enters cage",
  },
  "Leaves without passing a zone": {
    typed: { Zone: "belt" },
    stored: { kind: "skipped", zone: "belt" },
    sentence: "a tag leaves without having been in belt",
  },
  "Parted from its case": {
    typed: {},
    stored: { kind: "parted" },
    sentence: "an item is taken out of its container",
  },
  "Silent reader": {
    typed: { For: "30" },
    stored: { kind: "silent_reader", for_s: 1800 },
    sentence: "a reader is silent for 30 minutes",
  },
  "Silent sensor": {
    typed: { For: "0.5" },
    stored: { kind: "silent_sensor", for_s: 30 },
    sentence: "a sensor is silent for 30 seconds",
  },
};

test("the form makes a rule of every kind", async ({ page, server }) => {
  await open(page, "/alerts/rules");
  for (const [kind, { typed, stored, sentence }] of Object.entries(KINDS)) {
    await link(page.locator(".heading"), "New rule").click();
    await page.getByLabel("Kind").selectOption(kind);
    for (const [label, text] of Object.entries(typed))
      await page.getByLabel(label, { exact: true }).fill(text);
    await button(page, "Save rule").click();
    await expect(page.getByRole("listitem").filter({ hasText: sentence })).toContainText(kind);
    const { rules } = await server.api("GET", "/rules");
    expect(rules).toContainEqual(expect.objectContaining(stored));
  }
});

test("a rule is edited and deleted, and another of its name does not replace it", async ({
  page,
  server,
  expectFailedRequest,
}) => {
  expectFailedRequest(400);
  const cold = { name: "Cold", kind: "exposure", metric: "temperature", below: 2, for_s: 21600 };
  await put(server, "/rules/cold", cold);
  await open(page, "/alerts/rules?edit=cold");
  await expect(page.getByLabel("For", { exact: true })).toHaveValue("6");
  await page.getByRole("combobox", { name: "Unit", exact: true }).selectOption("days");
  await page.getByLabel("Separate excursions add up").check();
  await page.getByLabel("Warehouse").selectOption("North");
  await expect(page.locator(".preview")).toHaveText(
    "At North, alert when a tag is where the temperature is below 2° for 6 days in all.",
  );
  await page.getByLabel("Webhook").fill("not a URL");
  await button(page, "Save rule").click();
  await expect(page.getByRole("alert")).toContainText(/webhook/i);
  // No tag is read, so nothing is ever posted to it.
  const webhook = `${server.url}/healthz`;
  await page.getByLabel("Webhook").fill(webhook);
  await button(page, "Save rule").click();

  await link(page, "New rule").click();
  await page.getByLabel("Name").fill("Cold");
  await button(page, "Save rule").click();
  await expect(page.getByRole("alert")).toContainText("Give a limit");
  await page.getByLabel("Kind").selectOption("Parted from its case");
  await button(page, "Save rule").click();
  const listed = page.getByRole("list", { name: "Rules" }).getByRole("listitem");
  await expect(listed).toHaveCount(2);

  page.once("dialog", (question) => question.accept());
  await button(listed.filter({ hasText: "taken out" }), "Delete").click();
  await expect(listed).toHaveText([/Cold Webhook/]);
  expect((await server.api("GET", "/rules")).rules).toEqual([
    { ...cold, id: "cold", site: "north", for_s: 518400, cumulative: true, webhook },
  ]);
});
