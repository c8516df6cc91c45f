import type { Page } from "@playwright/test";
import { button, expect, heading, link, open, rows, test } from "../support/test.ts";
import { CASES, epcs, hear, PEAS, post, stock } from "../support/warehouse.ts";

function panel(page: Page, name: string) {
  return page.locator(".panel", { has: page.getByRole("heading", { name, exact: true }) });
}

test.beforeEach(async ({ server, signInAs }) => {
  await stock(server);
  await signInAs("supervisor");
});

test("an item's page says where it is, what it is in, and what it has been through", async ({
  page,
}) => {
  await open(page, `/items/${PEAS[0].toLowerCase()}`);
  await expect(heading(page)).toHaveText("Peas");
  await expect(page.locator(".facts")).toContainText("urn:epc:id:sgtin:0614141.812345.1");
  await expect(panel(page, "Where it is")).toContainText(/It is .*in cage, North \(.*%\)\./);
  await expect(panel(page, "What it is in")).toContainText(`in case ${CASES[0]}`);
  await expect(panel(page, "What it is in")).toContainText("apart from every other case, in belt");
  await expect(rows(page, "Stays").first()).toContainText("dock");
  await expect(rows(page, "Stays").last()).toContainText(/cage.*so far/);
  await expect(panel(page, "Temperature")).toContainText("from −20° to 15°. The shaded parts");
  await expect(panel(page, "Temperature")).toContainText("Upper limit −12°");
  await expect(panel(page, "Rules")).toContainText(/Thawing Over its limit.* of 20 s/);

  await button(rows(page, "Alerts"), "Acknowledge").click();
  await page.keyboard.press("Enter");
  await expect(rows(page, "Alerts")).toHaveText([/Thawing.*Open.*supervisor/]);

  await link(panel(page, "What it is in"), CASES[0]).first().click();
  await expect(heading(page)).toHaveText("Crate");
  await expect(rows(page, "Contents").locator("th")).toHaveText(PEAS);
});

test("an item among cases that never moved apart claims none of them", async ({ page, server }) => {
  const [crates, [item]] = [epcs(0x6000, 4), epcs(77)];
  await post(server, "/items", ["epc,kind", ...crates.map((epc) => `${epc},case`)]);
  await hear(server, { reader: "dock", tags: [...crates, item], from: 3 });
  const inside = panel(page, "What it is in");
  await expect(async () => {
    await hear(server, { reader: "dock", tags: [...crates, item], from: 0 });
    await open(page, `/items/${item}`);
    await expect(inside).toContainText("Its case is not known", { timeout: 1000 });
  }).toPass();
  await expect(inside).not.toContainText(/It is .*in case/);
  await open(page, `/items?q=${item}`);
  await expect(rows(page, "Items")).toHaveText([/Not known/]);
});

test("search finds tags by product, EPC or URI", async ({ page, expectFailedRequest }) => {
  await open(page, "/warehouses");
  const found = rows(page, "Items").locator("th");
  await page.keyboard.press("/");
  await page.keyboard.type("peas");
  await expect(found).toHaveText(PEAS);
  await expect(page).toHaveURL("/warehouses?q=peas");

  await open(page, "/items");
  const search = page.getByRole("searchbox");
  await search.fill(CASES[1].slice(-8));
  await expect(found).toHaveText([CASES[1]]);
  await search.fill("urn:epc:id:sgtin:0614141.812345.999");
  await expect(rows(page, "Items")).toHaveText([/Never read/]);
  await link(page, epcs(999)[0]).click();
  await expect(page.getByText("No reader has heard it yet.")).toBeVisible();
  await page.goBack();
  await search.fill("no such thing");
  await expect(page.getByText("No tag matches")).toBeVisible();

  expectFailedRequest(404);
  await open(page, "/items/E2");
  await expect(page.getByRole("alert")).toContainText("E2");
});
