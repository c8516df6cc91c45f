import type { Locator, Page } from "@playwright/test";
import { file } from "../support/files.ts";
import { checkPresentation } from "../support/presentation.ts";
import {
  button,
  expect,
  heading,
  hydrated,
  link,
  open,
  rows,
  section,
  test,
} from "../support/test.ts";
import { epcs, NORTH, put, reads, tile } from "../support/warehouse.ts";

/** Drags from the middle of `handle`, by metres of the plan. */
async function drag(page: Page, handle: Locator, right: number, down: number) {
  await handle.hover();
  const box = await handle.boundingBox();
  if (!box) throw new Error("The plan is not shown.");
  const metre = await page
    .locator(".plan")
    .evaluate((plan: SVGSVGElement) => plan.getScreenCTM()?.a ?? Number.NaN);
  await page.mouse.down();
  await page.mouse.move(
    box.x + box.width / 2 + right * metre,
    box.y + box.height / 2 + down * metre,
    { steps: 4 },
  );
  await page.mouse.up();
}

test("a supervisor sets up a warehouse, from nothing to its first read", async ({
  page,
  context,
  server,
  signInAs,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await signInAs("supervisor");
  await open(page, "/warehouses");
  await link(page.locator(".empty"), "New warehouse").click();
  await page.getByLabel("Name").fill("Cold Store 2");
  await button(page, "Create warehouse").click();
  await expect(page).toHaveURL("/warehouses/cold-store-2/setup");

  await button(page, "Add zone").click();
  await expect(page.getByLabel("Zone name")).toBeFocused();
  await page.keyboard.type("dock");
  await page.getByLabel("Kind of dock").selectOption("Entry");
  await drag(page, page.locator(".shape rect"), 10, 5);
  await drag(page, page.locator(".shape circle"), 2, -1);
  await expect(page.getByLabel("Left of dock")).toHaveValue("11");
  await button(page, "Add zone").click();
  await page.getByLabel("Width of zone").fill("2.5");
  await page.keyboard.press("Tab");

  await link(page, "Readers").click();
  await page.getByLabel("Reader name").fill("door & 1");
  await button(page, "Make URL").click();
  await button(page, "Copy URL for reads").click();
  await expect(page.getByText("Copied")).toBeVisible();
  const url = await page.evaluate(() => navigator.clipboard.readText());
  // The URL alone names the reader.
  const send = async () => {
    const lines = reads({ reader: "reader", tags: epcs(1) });
    const body = lines.map((line) => line.replace(",reader,", ",")).join("\n");
    expect(await (await fetch(url, { method: "POST", body })).json()).toMatchObject({
      rejected: 0,
    });
  };
  await send();
  await button(page, "door & 1, port 1").click();
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("has no zone");
  await page.getByLabel("Zone of door & 1, port 1").selectOption("dock");

  await link(page, "Zones").click();
  await page.getByLabel("Zone name").first().fill("inbound");
  await button(page, "Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect(await server.api("GET", "/sites/cold-store-2")).toMatchObject({
    name: "Cold Store 2",
    zones: [
      { id: "inbound", kind: "entry", x: 11, y: 6, w: 8, h: 3 },
      { id: "zone", kind: "shelf", x: 1, y: 1, w: 2.5, h: 4 },
    ],
    antennas: [{ reader: "door & 1", port: 1, zone: "inbound", period_s: 1 }],
  });

  await link(page, "Item list").click();
  const list = `epc,kind,product,class\n${epcs(1)},item,Peas,frozen\n3.03E+23,item,Beans,frozen\n`;
  await page.getByLabel("Choose a CSV file").setInputFiles(file("items.csv", list));
  await expect(page.getByRole("note")).toContainText("items.csv: 1 row accepted, 1 rejected.");
  await expect(page.getByRole("note")).toContainText("3.03E+23");

  await link(page, "Dashboard").click();
  await send();
  await expect(tile(page, "inbound").locator(".tags")).toHaveText("1");
  await link(page, "Account").click();
  await expect(rows(page, "API tokens")).toHaveText([/door & 1.*Posts to cold-store-2/]);
});

test("an edit loses nothing: not a site, a field or unsaved work", async ({
  page,
  server,
  signInAs,
  expectFailedRequest,
}) => {
  for (const status of [400, 409]) expectFailedRequest(status);
  const before = await put(server, "/sites/north", { ...NORTH, ships_to: ["south"] });
  await signInAs("supervisor");
  await open(page, "/new-warehouse");
  await page.getByLabel("Name").fill("North");
  await button(page, "Create warehouse").click();
  await expect(page.getByRole("alert")).toContainText("already has the id");

  await open(page, "/warehouses/north/setup");
  await page.getByLabel("Zone name").nth(1).fill("dock");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("dock");
  page.once("dialog", (question) => question.dismiss());
  await link(page, "Dashboard").click();
  await expect(heading(page)).toHaveText("Set up North");

  await page.getByLabel("Zone name").nth(1).fill("belt");
  await button(page, "Place").click();
  await button(page, "Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  Object.assign(before.zones[3], { x: 29, y: 1, w: 6, h: 4 });
  expect(await server.api("GET", "/sites/north")).toEqual({
    ...before,
    version: expect.any(String),
  });
  await section(page, "Warehouses");
  await expect(link(page, /North/)).toContainText("No open alerts");
});

test("a save over someone else's is refused, until one of the two is chosen", async ({
  page,
  server,
  signInAs,
  expectFailedRequest,
}) => {
  expectFailedRequest(409);
  await put(server, "/sites/north", NORTH);
  await signInAs("supervisor");
  await open(page, "/warehouses/north/setup");
  const name = page.getByLabel("Warehouse name");
  const collide = async (theirs: string) => {
    await put(server, "/sites/north", { ...NORTH, name: theirs });
    await name.fill("Mine");
    await button(page, "Save").click();
    await expect(page.getByRole("alert")).toContainText("Someone else has saved");
    expect((await server.api("GET", "/sites/north")).name).toBe(theirs);
  };
  await collide("Theirs");
  page.once("dialog", (question) => question.accept());
  await button(page, "Load theirs").click();
  await expect(heading(page)).toHaveText("Set up Theirs");
  await hydrated(page);

  await collide("Theirs again");
  await button(page, "Replace theirs with mine").click();
  await expect(heading(page)).toHaveText("Set up Mine");
  await name.fill("Mine again");
  await button(page, "Save").click();
  await expect(heading(page)).toHaveText("Set up Mine again");
});

test("a supervisor chooses where a warehouse ships to", async ({ page, server, signInAs }) => {
  await put(server, "/sites/north", { ...NORTH, ships_to: ["abroad"] });
  await put(server, "/sites/south", { name: "South" });
  await signInAs("supervisor");
  await open(page, "/warehouses/north/setup?tab=shipping");
  await expect(page.getByRole("checkbox")).toHaveCount(2);
  await expect(page.getByLabel("abroad")).toBeChecked();
  await page.getByLabel("abroad").uncheck();
  await page.getByLabel("South").check();
  await button(page, "Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect((await server.api("GET", "/sites/north")).ships_to).toEqual(["south"]);
  await checkPresentation(page);
});

test("removing or renaming a zone warns until it is saved", async ({ page, server, signInAs }) => {
  await put(server, "/sites/north", { ...NORTH, antennas: [] });
  await signInAs("supervisor");
  await open(page, "/warehouses/north/setup");
  const warning = page.getByRole("note");
  await page.getByLabel("Zone name").first().fill("door");
  await expect(warning).toContainText("Saving takes dock off the map");
  await button(page, "Remove cage").click();
  await expect(warning).toContainText("Saving takes dock, cage off the map");
  await page.getByLabel("Zone name").first().fill("dock");
  await expect(warning).toContainText("Saving takes cage off the map");
  await button(page, "Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await expect(warning).toHaveCount(0);
});

test("a viewer is told who can set up", async ({ page, signInAs }) => {
  await signInAs("viewer");
  await open(page, "/warehouses");
  await expect(page.getByText("Ask a supervisor")).toBeVisible();
  await expect(link(page, "New warehouse")).toHaveCount(0);
  await open(page, "/new-warehouse");
  await expect(page.getByText("Your role cannot set up warehouses")).toBeVisible();
});

test("names in any script, or that look like markup, stay text", async ({
  page,
  server,
  signInAs,
}) => {
  const text = "</title></svg><script>console.error(1)</script>&amp; 50%25 门";
  await put(server, "/sites/北仓", {
    name: text,
    zones: [{ id: text, kind: "shelf", w: 9, h: 3 }],
    antennas: [{ reader: "door", port: 1, zone: text }],
  });
  await server.api(
    "POST",
    "/sites/北仓/reads",
    reads({ reader: "door", tags: epcs(1) }).join("\n"),
  );
  await signInAs("admin");
  await open(page, "/warehouses/北仓");
  await expect(heading(page)).toHaveText(text);
  await page.locator(".zone a").click();
  await expect(page.locator(".sheet")).toContainText(`In ${text}1 tag`);
  await open(page, page.url());
  await expect(page.locator(".zone .name")).toHaveText(text);
  await expect(page.locator(".sheet")).toContainText(`In ${text}1 tag`);
  await open(page, "/warehouses/北仓/setup");
  await expect(page.getByLabel("Zone name")).toHaveValue(text);
});
