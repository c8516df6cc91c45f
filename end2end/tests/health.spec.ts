import { readFileSync } from "node:fs";
import { unzipSync } from "fflate";
import { family, file, JOINERY } from "../support/files.ts";
import { checkPresentation } from "../support/presentation.ts";
import {
  button,
  cards,
  expect,
  heading,
  link,
  open,
  region,
  rows,
  section,
  test,
} from "../support/test.ts";

const SHOUTED = {
  name: "Gate",
  category: "Doors",
  types: [
    { name: "Only", parameters: [{ name: "WIDTH", kind: "length", value: 950, unit: "mm" }] },
  ],
};

test("a finding leads to its families, and to an alias that joins them", async ({
  page,
  server,
  signInAs,
}) => {
  await signInAs("librarian");
  await open(page, "/health");
  await expect(page.getByText("There is nothing to check")).toBeVisible();
  await server.addFamilies(...JOINERY, SHOUTED);
  await open(page, "/health");
  await checkPresentation(page);
  await link(region(page, "Spellings of one name"), "1 family").click();
  await expect(cards(page)).toHaveText(["Gate"]);
  await page.goBack();

  await link(page, "Make an alias").click();
  await expect(page.getByLabel("Other names")).toHaveValue("WIDTH");
  await button(page, "Save alias").click();
  await expect(page.getByRole("table", { name: /^Aliases/ })).toContainText("WIDTH");
  await expect(page.getByLabel("Other names")).toHaveValue("");
  await open(page, `/parameters/aliases?name=A&names=${encodeURIComponent("</textarea>&amp;\nB")}`);
  await expect(page.getByLabel("Other names")).toHaveValue("</textarea>&amp;\nB");
  await checkPresentation(page);
  await open(page, "/?param=Width&min=940&max=990");
  await expect(cards(page)).toHaveText(["Gate"]);
  await section(page, "Health");
  await expect(page.getByText("Has an alias")).toBeVisible();

  await link(page, /^Old files/).click();
  await page.getByLabel("Older than Revit").fill("2025");
  await button(page, "Check").click();
  await expect(link(region(page, "Old files"), "4 families")).toBeVisible();
});

test("a standard is written in a form, scores collections, and shows on a family", async ({
  page,
  server,
  signInAs,
}) => {
  await signInAs("librarian");
  await server.addFamilies(...JOINERY.map((each) => ({ ...each, collection: "Joinery" })));
  await open(page, "/health/standards");
  await link(page, "New standard").click();
  await page.getByLabel("Category").fill("Doors");
  await page.getByLabel("Parameter").fill("Finish");
  await page.getByLabel("Allowed values").fill("Oak\n钢\n");
  await checkPresentation(page);
  await button(page, "Save standard").click();
  await expect(rows(page, "Standards")).toHaveText([
    /Every type of Doors has Finish of Oak or 钢\.3166%/,
  ]);
  await expect(rows(page, "Collections")).toHaveText(["Joinery3166%"]);
  await checkPresentation(page);
  await link(page, "Edit").click();
  await expect(page.getByLabel("Allowed values")).toHaveValue("Oak\n钢");
  await page.goBack();
  await link(rows(page, "Collections"), "1").click();
  await cards(page).getByText("Barn Door").click();
  await expect(page.getByText('but "W1200" does not')).toBeVisible();
});

test("a shared parameter file is imported, browsed, exported and deleted", async ({
  page,
  signInAs,
}) => {
  await signInAs("librarian");
  await open(page, "/parameters/shared");
  const lines = [
    "GROUP\t1\tDoors",
    "*PARAM\tGUID\tNAME\tDATATYPE\tGROUP",
    "PARAM\t0a000000-0000-4000-8000-000000000001\t净宽\tLENGTH\t1",
    "PARAM\t0a000000-0000-4000-8000-000000000002\tRating\tTEXT\t2",
  ];
  const picker = page.getByLabel("Import a shared parameter file");
  await expect(picker).toBeEnabled();
  await picker.setInputFiles(file("Office.txt", lines.join("\r\n")));
  await expect(page.getByText(/Line 4: "Rating" is in group "2"/)).toBeVisible();
  await expect(rows(page, "Shared parameters")).toHaveText([/净宽.*LENGTHDoorsOffice/]);
  await checkPresentation(page);

  await page.getByRole("combobox", { name: "File" }).selectOption("Office");
  await expect(button(page, "Delete the file")).toBeVisible();
  const started = page.waitForEvent("download");
  await link(page, "Export for Revit").click();
  const exported = await started;
  expect(exported.suggestedFilename()).toBe("Office.txt");
  expect(readFileSync(await exported.path(), "utf16le")).toContain("\t净宽\tLENGTH\t");
  page.once("dialog", (dialog) => dialog.accept());
  await button(page, "Delete the file").click();
  await expect(page.getByText("There are no shared parameter files yet")).toBeVisible();
});

test("ticked families are compared, tagged, moved and downloaded", async ({
  page,
  server,
  signInAs,
}) => {
  await signInAs("librarian");
  await server.addFamilies(...JOINERY, family("Stool", "Furniture", "Oak", [300]));
  await open(page, "/?category=Doors");
  await page.getByLabel("Select Barn Door").check();
  await page.getByLabel("Select Flush Door").check();
  await checkPresentation(page);
  await link(page, "Compare").click();
  await expect(heading(page)).toHaveText("Compare");
  const width = rows(page, "Comparison").filter({ hasText: "Width" }).getByRole("cell");
  await expect(width).toHaveText(["1200 mm", "700 mm; 800 mm; 914.4 mm"]);
  await page.getByLabel("Type", { exact: true }).last().selectOption("W800");
  await expect(width).toHaveText(["1200 mm", "800 mm"]);
  await link(page, "Add another of its types").click();
  await expect(width).toHaveText(["1200 mm", "800 mm", "700 mm"]);
  await checkPresentation(page);

  await section(page, "Library");
  await link(region(page, "Category"), /^Doors/).click();
  await expect(cards(page)).toHaveCount(3);
  await button(page, "Select all that match").click();
  await expect(page.getByText("3 selected")).toBeVisible();
  await page.getByLabel("Tags, parted by commas").fill("Approved");
  await button(region(page, "Selection"), "Apply").click();
  await expect(link(region(page, "Tag"), /^approved/)).toHaveText("approved3");
  await page.getByLabel("Action").selectOption("Move to");
  await page.getByLabel("Collection, or none").fill("Site/Doors");
  await button(region(page, "Selection"), "Apply").click();
  await expect(link(region(page, "Collection"), /^Site/)).toHaveText("Site/Doors3");

  const started = page.waitForEvent("download");
  await button(page, "Download zip").click();
  const names = Object.keys(unzipSync(readFileSync(await (await started).path())));
  expect(names).toEqual(
    ["Barn Door", "Flush Door", "单扇防火门"].map((name) => `Site/Doors/${name}.json`),
  );
});
