import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { zipSync } from "fflate";
import { family, file, generate } from "../support/files.ts";
import {
  button,
  expect,
  heading,
  link,
  open,
  picker,
  rows,
  section,
  test,
} from "../support/test.ts";

const UPLOAD = "**/api/v1/families";

test.beforeEach(async ({ page, signInAs }) => {
  await signInAs("librarian");
  await open(page, "/upload");
});

test("a dropped folder keeps its paths, however many files it has", async ({
  page,
  folder,
  server,
}) => {
  const dropped = join(folder, "Drive");
  mkdirSync(join(dropped, "Doors", "木门"), { recursive: true });
  for (let index = 0; index < 450; index++) {
    const door = family(`Door ${index}`, "Doors", "Oak", [900]);
    writeFileSync(join(dropped, "Doors", "木门", `${index}.json`), JSON.stringify(door));
  }
  for (let index = 0; index < 1550; index++) writeFileSync(join(dropped, `Photo ${index}.jpg`), "");

  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [dropped], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await browser.send("Input.dispatchDragEvent", { type, x: 600, y: 150, data });
  }

  await expect(page.getByRole("status")).toHaveText("Uploaded: 450 families with 450 types");
  await expect(page.getByText("1–100 of 2,000")).toBeVisible();
  await link(page, "Skipped 1,550").click();
  await expect(rows(page, "Results").first()).toContainText("Drive/Photo 0.jpg");
  expect(await server.sql("SELECT DISTINCT collection FROM families")).toEqual([
    ["Drive/Doors/木门"],
  ]);
});

test("each file gets its own result, and strays are not sent", async ({ page, folder }) => {
  const [door, zipped] = generate(join(folder, "files"), 3).filter(({ name }) =>
    name.endsWith(".rfa"),
  );
  const doubtful = family("Doubtful", "Doors", "Oak", [900]);
  doubtful.types[0].parameters[0].value = "9OO";
  const answered = page.waitForResponse(UPLOAD);
  await (await picker(page, "Choose files")).setInputFiles([
    file("Door.rfa", door.buffer),
    file("Door.0001.rfa", door.buffer),
    file("Cut.rfa", door.buffer.subarray(0, 700)),
    file("Doubtful.json", JSON.stringify(doubtful)),
    file("More.zip", zipSync({ "Inner/Zipped.rfa": zipped.buffer })),
  ]);

  await expect(rows(page, "Results")).toHaveText([
    /^RejectedCut\.rfa\S+/,
    /^CreatedDoubtful\.json.*Warning: .*9OO/,
    /^CreatedDoor\.rfa/,
    /^CreatedMore\.zip\/Inner\/Zipped\.rfa/,
    /^SkippedDoor\.0001\.rfa.*backups/,
  ]);
  expect((await (await answered).json()).results).toHaveLength(4);

  await link(page, "Doubtful.json").click();
  await expect(heading(page)).toHaveText("Doubtful");
  await expect(page.getByRole("note")).toContainText("9OO");
  await page.goBack();
  await expect(rows(page, "Results")).toHaveCount(5);
});

test("a failed request can be sent again, and goes on behind other pages", async ({
  page,
  expectFailedRequest,
}) => {
  expectFailedRequest("ERR_CONNECTION_RESET");
  await page.route(UPLOAD, (route) => route.abort("connectionreset"), { times: 1 });
  const door = JSON.stringify(family("Door", "Doors", "Oak", [900]));
  await (await picker(page, "Choose files")).setInputFiles(file("Door.json", door));
  await expect(page.getByRole("alert")).toContainText("The server did not answer");

  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(UPLOAD, (route) => released.then(() => route.continue()));
  await button(page, "Try again").click();
  await expect(page.getByRole("progressbar")).toBeVisible();
  await section(page, "Query");
  await expect(link(page, /^Upload/)).toHaveText(/\d+%/);
  release();
  await expect(link(page, /^Upload/)).toHaveText("Upload");
  await section(page, "Upload");
  await expect(rows(page, "Results")).toHaveText([/^CreatedDoor\.json/]);
});

test("Stop holds back the files that are not yet sent", async ({ page }) => {
  const doors = Array.from({ length: 250 }, (_, index) =>
    file(`${index}.json`, JSON.stringify(family(`Door ${index}`, "Doors", "Oak", [900]))),
  );
  await page.route(
    UPLOAD,
    (route) =>
      button(page, "Stop")
        .click()
        .then(() => route.continue()),
    { times: 1 },
  );
  await (await picker(page, "Choose files")).setInputFiles(doors);
  await expect(page.getByRole("note")).toContainText(/\d+ files still to upload/);
  await expect(page.getByRole("status")).toHaveText(/^So far/);
  await button(page, "Try again").click();
  await expect(page.getByRole("status")).toHaveText("Uploaded: 250 families with 250 types");
});

test("a file that vanishes does not fail its batch", async ({
  page,
  folder,
  expectFailedRequest,
}) => {
  expectFailedRequest("net::ERR");
  const paths = ["Gone", "Kept"].map((name) => {
    const path = join(folder, `${name}.json`);
    writeFileSync(path, JSON.stringify(family(name, "Doors", "Oak", [900])));
    return path;
  });
  await page.route(UPLOAD, (route) => route.abort(), { times: 1 });
  await (await picker(page, "Choose files")).setInputFiles(paths);
  await expect(page.getByText("2 files still to upload")).toBeVisible();
  rmSync(paths[0]);
  await button(page, "Try again").click();
  await expect(rows(page, "Results")).toHaveText([
    /^RejectedGone\.json.*could not read/,
    /^CreatedKept/,
  ]);
});

test("a file that matches several collections goes where the user says", async ({
  page,
  folder,
  server,
}) => {
  const [first, second] = generate(join(folder, "files"), 3).filter(({ name }) =>
    name.endsWith(".rfa"),
  );
  const name = basename(first.name);
  await server.addFiles([file(`North/${name}`, first.buffer), file(`South/${name}`, first.buffer)]);

  await (await picker(page, "Choose files")).setInputFiles(file(name, second.buffer));
  await expect(rows(page, "Results")).toHaveText([/^Rejected/]);
  await button(page, "South").click();
  await expect(rows(page, "Results")).toHaveText([/^RevisedSouth\//]);
  expect(await server.sql("SELECT collection, revision FROM families ORDER BY 1")).toEqual([
    ["North", 1],
    ["South", 2],
  ]);
});
