import type { Page } from "@playwright/test";
import { family, JOINERY } from "../support/files.ts";
import { checkPresentation } from "../support/presentation.ts";
import { button, expect, heading, link, open, region, rows, test } from "../support/test.ts";

test.beforeEach(async ({ page, signInAs }) => {
  await signInAs("viewer");
  await open(page, "/query/sql");
});

async function run(page: Page, sql: string) {
  await page.getByLabel("SQL").fill(sql);
  await page.keyboard.press("Control+Enter");
}

test("an answer links to its families, and Back returns to it", async ({ page, server }) => {
  const [id] = await server.addFamilies(...JOINERY);
  const sql = `SELECT family_id, to_mm("Width") AS width FROM types WHERE "Width" > mm(1000)`;
  await run(page, sql);
  await expect(rows(page, "Answer").locator("td")).toHaveText([id, "1200"]);
  await link(page.getByRole("table"), id).click();
  await expect(heading(page)).toHaveText("Barn Door");
  await page.goBack();
  await expect(page.getByLabel("SQL")).toHaveValue(sql);

  await run(page, `SELECT family FROM types WHERE "Width" > 900`);
  await expect(page.getByRole("note")).toContainText("mm(");
});

test("an error marks its cause, and selects it in the editor", async ({
  page,
  server,
  expectFailedRequest,
}) => {
  expectFailedRequest(400);
  await server.addFamilies(...JOINERY);
  await run(page, `SELECT family,\n  '门', "Widht"\nFROM types`);
  await expect(page.getByRole("alert")).toContainText("Width");
  await expect(page.locator("mark")).toHaveText(`"Widht"`);
  await page.getByRole("button", { name: "Go to line 2" }).click();
  await page.keyboard.type(`"Width"`);
  await page.keyboard.press("Control+Enter");
  await expect(rows(page, "Answer")).toHaveCount(6);
});

test("a slow query does not hold up the next", async ({ page }) => {
  await page.route("**/sql", () => {}, { times: 1 });
  await Promise.all([page.waitForRequest("**/sql"), run(page, "SELECT 'slow'")]);
  await Promise.all([page.waitForEvent("requestfailed"), run(page, "SELECT 'quick'")]);
  await expect(rows(page, "Answer")).toHaveText(["quick"]);
});

test("ten thousand rows are shown a page at a time", async ({ page, server }) => {
  await server.addFamilies(family("Shim", "Doors", "Oak", [...Array(100).keys()]));
  await run(
    page,
    `SELECT round(to_mm(a."Width") * 100 + to_mm(b."Width")) FROM types a, types b ORDER BY 1`,
  );
  await expect(page.getByRole("status")).toContainText("10,000 rows");
  await link(page.getByRole("navigation", { name: "Pages" }), "100").click();
  await expect(rows(page, "Answer")).toHaveCount(100);
  await expect(rows(page, "Answer").last()).toHaveText("9999");
});

test("every example runs, even on an empty library", async ({ page }) => {
  const examples = await region(page, "Examples").getByRole("link").all();
  expect(examples.length).toBeGreaterThan(0);
  for (const example of examples) {
    const [answer] = await Promise.all([page.waitForResponse("**/sql"), example.click()]);
    expect(await answer.json()).toMatchObject({ rows: [], warnings: [] });
    await expect(page.getByLabel("SQL")).toHaveValue(answer.request().postDataJSON().sql);
  }
});

test("names are completed from the keyboard, and undo takes a completion back", async ({
  page,
  server,
}) => {
  await server.addFamilies(...JOINERY);
  const editor = page.getByLabel("SQL");
  await editor.pressSequentially("SELECT max(wid");
  await expect(page.getByRole("option")).toHaveText([`"Width" length · 4 families`]);
  await checkPresentation(page);
  await page.keyboard.press("Tab");
  await editor.pressSequentially(") FROM ty");
  await expect(page.getByRole("option")).toHaveText(["types table"]);
  await page.keyboard.press("Enter");
  await expect(editor).toHaveValue(`SELECT max("Width") FROM types`);
  await expect(page.locator(".sql-keyword")).toHaveText(["SELECT", "FROM"]);
  await page.keyboard.press("Control+Enter");
  await expect(rows(page, "Answer")).toHaveText(["1.2"]);
  await page.keyboard.press("Control+Z");
  await expect(editor).toHaveValue(`SELECT max("Width") FROM ty`);
});

test("the guide inserts names, and remembers what was run", async ({ page }) => {
  const tables = region(page, "Tables");
  await page.getByLabel("SQL").fill("SELECT ");
  await tables.getByText("stays", { exact: true }).first().click();
  await tables.getByRole("button", { name: "entered_at timestamp" }).click();
  await page.keyboard.type(" FROM ");
  await button(tables, "Insert stays").click();
  await page.keyboard.press("Control+Enter");
  await expect(page.getByRole("status")).toContainText("0 rows");

  await open(page, "/query/sql");
  await link(region(page, "History"), "SELECT entered_at FROM stays").click();
  await expect(page.getByLabel("SQL")).toHaveValue("SELECT entered_at FROM stays");
  await checkPresentation(page);
});

test("a query can be cancelled, and the next one shows its plan", async ({ page }) => {
  await run(page, "SELECT sum(value % 7) FROM range(1000000000000000)");
  await Promise.all([page.waitForEvent("requestfailed"), button(page, "Cancel").click()]);
  await expect(page.getByRole("note")).toContainText("cancelled");

  await run(page, "SELECT value FROM range(100) WHERE value % 4 = 0");
  await link(page, "Plan").click();
  await expect(rows(page, "Plan").filter({ hasText: "Filter" })).toContainText(/25[\d.]+ ms/);
  await checkPresentation(page);
});
