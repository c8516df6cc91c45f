import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";
import { family, generate, JOINERY } from "../support/files.ts";
import { checkPresentation } from "../support/presentation.ts";
import { button, download, expect, heading, link, open, rows, test } from "../support/test.ts";

test.beforeEach(({ signInAs }) => signInAs("viewer"));

/** Chooses a field by keyboard. */
async function pick(page: Page, picker: string, name: string) {
  await page.getByRole("combobox", { name: picker }).fill(name);
  await expect(page.getByRole("listbox").locator(".clip").first()).toHaveText(name);
  await page.keyboard.press("Enter");
}

function matches(page: Page): Locator {
  return page.getByRole("status", { name: "Matches" });
}

function condition(page: Page, field: string): Locator {
  return page.getByRole("group", { name: field, exact: true });
}

async function save(page: Page, name: string, verb = "Save") {
  await button(page, "Save").click();
  await page.getByRole("dialog").getByLabel("Name").fill(name);
  await button(page.getByRole("dialog"), verb).click();
  await expect(heading(page)).toHaveText(name);
}

test("an empty library is told from a query that nothing matches", async ({ page, server }) => {
  await open(page, "/query");
  await expect(page.getByText("The library is empty")).toBeVisible();
  await server.addFamilies(...JOINERY);
  await open(page, "/query");
  await pick(page, "Add a condition", "Width");
  await condition(page, "Width").getByLabel("Value").fill("99 m");
  await expect(page.getByText("No types match")).toBeVisible();
});

test("wide pine doors are composed, saved and exported", async ({ page, server, folder }) => {
  await server.addFiles(generate(join(folder, "files"), 150));
  const doors = await server.sql(
    `SELECT family, type_name, max(CASE WHEN name = 'Width' THEN number END),
       string_agg(CASE WHEN kind = 'material' THEN value END, ' ')
     FROM parameters WHERE category = 'Doors' GROUP BY type_id, 1, 2`,
  );
  const pine = doors.filter(([, , , materials]) => /pine/i.test(materials));
  const wide = pine.filter(([, , width]) => Number(width) >= 0.9144);
  expect(wide.length).toBeGreaterThan(1);
  expect(wide.length).toBeLessThan(pine.length);

  await open(page, "/query");
  await page.getByLabel("Category").selectOption("Doors");
  await pick(page, "Add a condition", "Any material");
  await expect(condition(page, "Any material").getByLabel("Value")).toBeFocused();
  await page.keyboard.type("pine");
  await expect(matches(page)).toContainText(`${pine.length} types in`);
  await pick(page, "Add a condition", "Width");
  await expect(condition(page, "Width").getByLabel("Value")).toBeFocused();
  await page.keyboard.type(`3' 0"`);
  await expect(matches(page)).toContainText(`${wide.length} types in`);
  await expect(page.locator("pre")).toContainText(`"Width" >= inch(36)`);

  // The first keystrokes already give this answer, and the last reach the address after a pause.
  await expect(page).toHaveURL((url) => `${url.searchParams.get("q")}`.includes(`3' 0\\"`));
  await open(page, page.url());
  await expect(condition(page, "Width").getByLabel("Value")).toHaveValue(`3' 0"`);
  await expect(rows(page, "Answer")).toHaveCount(wide.length);
  await checkPresentation(page);

  await save(page, "Wide pine doors");
  const json = await download(page, "JSON");
  const exported: Record<string, string>[] = JSON.parse(readFileSync(json.path, "utf8"));
  expect(exported.map((row) => [row.Family, row.Type]).sort()).toEqual(
    wide.map((row) => row.slice(0, 2)).sort(),
  );
  const csv = await download(page, "CSV");
  expect(csv.name).toBe("Wide pine doors.csv");
  expect(readFileSync(csv.path, "utf8").trim().split("\n")).toHaveLength(wide.length + 1);
  const workbook = unzipSync(readFileSync((await download(page, "XLSX")).path));
  const sheet = strFromU8(workbook["xl/worksheets/sheet1.xml"]);
  expect(sheet.match(/<row>/g)).toHaveLength(wide.length + 1);
  const parquet = readFileSync((await download(page, "Parquet")).path);
  expect(parquet.subarray(-4).toString()).toBe("PAR1");
  expect(await server.sql("SELECT count(*) FROM saved.wide_pine_doors")).toEqual([[wide.length]]);

  await open(page, page.url());
  await checkPresentation(page);
  await link(rows(page, "Answer").first(), exported[0].Family).click();
  await expect(heading(page)).toHaveText(exported[0].Family);
});

test("values are suggested, faults are named, and Back undoes", async ({ page, server }) => {
  await server.addFamilies(...JOINERY);
  await open(page, "/query");
  await pick(page, "Add a condition", "Finish");
  await page.getByRole("option", { name: "Oak 3 types" }).click();
  await expect(matches(page)).toHaveText("3 types in 1 family");
  await button(page, "or…").click();
  await expect(page.getByLabel("Value 2")).toBeFocused();
  await page.keyboard.type("钢");
  await expect(matches(page)).toHaveText("4 types in 2 families");

  await pick(page, "Add a condition", "Width");
  const width = condition(page, "Width").getByLabel("Value");
  await width.fill("9OO");
  await expect(page.getByRole("alert")).toHaveText(`Width: "9OO" is not a length.`);
  await expect(button(page, "Save")).toBeDisabled();
  await width.fill("0.9 m");
  await expect(matches(page)).toHaveText("2 types in 2 families");
  await button(page, "Remove the condition on Finish").click();
  await expect(matches(page)).toHaveText("3 types in 3 families");
  await page.goBack();
  await expect(matches(page)).toHaveText("2 types in 2 families");
  await expect(page.getByLabel("Value 2")).toHaveValue("钢");

  await link(page, "Open in the editor").click();
  await expect(page.getByLabel("SQL")).toHaveValue(/"Width" >= mm\(900\)/);
  await expect(rows(page, "Answer")).toHaveCount(2);
});

test("groups are totalled, sorted and drawn, and a saved chart is edited", async ({
  page,
  server,
}) => {
  await server.addFamilies(...JOINERY, family("Hatch", "<b>Hatches</b>", "Oak", [300, 400]));
  await open(page, "/query");
  await pick(page, "Add a group", "Category");
  await pick(page, "Add a sum or average", "Width");
  await page.getByLabel("Total of Width").selectOption("Greatest");
  await button(page, "Add a sort").click();
  await expect(rows(page, "Answer")).toHaveText([
    "Doors51200",
    "Windows1600",
    "<b>Hatches</b>2400",
  ]);

  await link(page, "Line").click();
  await expect(page.getByRole("img", { name: "Line chart of Types by Category" })).toBeVisible();
  await checkPresentation(page);
  await link(page, "Bars").click();
  await save(page, "By category");
  const bars = page.getByRole("figure", { name: "Types by Category" }).getByRole("listitem");
  await expect(bars).toHaveText(["Doors5", "Windows1", "<b>Hatches</b>2"]);
  await checkPresentation(page);

  const address = page.url();
  await link(page, "Edit").click();
  await page.getByLabel("Rows to keep").fill("1");
  await expect(bars).toHaveCount(1);
  await save(page, "Widest category", "Save changes");
  await expect(page).toHaveURL(address);
  await expect(bars).toHaveText(["Doors5"]);

  await button(page, "Rename").click();
  await page.getByRole("dialog").getByLabel("Name").fill("Top");
  await page.keyboard.press("Enter");
  await expect(heading(page)).toHaveText("Top");
  await link(page, "All saved queries").click();
  await expect(rows(page, "Saved queries")).toContainText(["saved.top"]);
  await checkPresentation(page);
  await link(page, "Top").click();
  await button(page, "Delete").click();
  await button(page, "Delete it").click();
  await expect(page.getByText("No query has been saved yet")).toBeVisible();
});

test("doors are joined to an uploaded price list", async ({ page, server }) => {
  await server.addFamilies(...JOINERY);
  await server.api("PUT", "/sheets/prices", "Finish,Price\nOAK,120\nknotty pine ,80\n", "text/csv");
  await open(page, "/query");
  await page.getByLabel("Category").selectOption("Doors");
  await page.getByLabel("Table to join").selectOption("prices (sheets)");
  await expect(page.getByLabel("Column to match")).toContainText("price");
  await pick(page, "Parameter to match", "Finish");
  await expect(matches(page)).toHaveText("5 types in 3 families, 4 with a match");
  await expect(rows(page, "Answer").first()).toHaveText("Barn DoorW120080");
  await checkPresentation(page);

  await pick(page, "Add a column", "Category");
  await expect(rows(page, "Answer").first()).toHaveText("Barn DoorW120080Doors");
  await link(page, "Bars").click();
  const bars = page.getByRole("figure").getByRole("listitem");
  await expect(bars.first()).toHaveText("Barn Door · W120080");
  await link(page, "Table").click();
  await expect(rows(page, "Answer")).toHaveCount(5);

  await page.getByLabel("Only types that have a match").check();
  await pick(page, "Add a sum or average", "price");
  await expect(rows(page, "Answer")).toHaveText(["440"]);
  await button(page, "Remove the join").click();
  await expect(rows(page, "Answer")).toHaveCount(5);
});
