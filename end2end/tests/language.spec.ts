import { family } from "../support/files.ts";
import { checkPresentation } from "../support/presentation.ts";
import { PASSWORD } from "../support/server.ts";
import { button, expect, heading, hydrated, link, open, test } from "../support/test.ts";
import { PEAS, stock } from "../support/warehouse.ts";

test.use({ locale: "zh-CN" });

test("a Chinese browser gets every page in Chinese", async ({ page, server, signInAs }) => {
  test.slow();
  await signInAs("admin");
  await stock(server);
  const [id] = await server.addFamilies(family("Save", "Doors", "Oak", [800, 900]));
  const pages = {
    "/?view=table": "族库",
    [`/families/${id}`]: "Save",
    "/parameters": "参数",
    "/health": "健康状况",
    "/query": "查询",
    "/query/sql?sql=SELECT+*+FROM+families": "查询",
    "/upload": "上传",
    "/stock": "库存",
    "/warehouses": "仓库",
    "/warehouses/north/setup": "设置 North",
    [`/items/${PEAS[0]}`]: "Peas",
    "/network": "网络",
    "/alerts/rules?edit=thawing": "告警",
    "/account": "账户",
    "/admin/people": "人员",
    "/admin/sources": "数据源",
    "/admin/peers": "对等服务器",
    "/admin/storage": "存储",
    "/admin/cluster": "集群",
    "/admin/audit": "审计日志",
    "/warehouses/north": "North",
  };
  for (const [address, title] of Object.entries(pages)) {
    await open(page, address);
    await expect(heading(page)).toHaveText(title);
    const english = page.locator("main thead th, main button").filter({ hasText: /^[A-Z][a-z]+$/ });
    // A query's columns keep their names.
    await expect
      .soft(english.filter({ hasNotText: /Revit|Width|Material|Family|Type/ }))
      .toHaveText([]);
  }
  await checkPresentation(page);

  // This page is drawn by the browser alone.
  await link(page.getByRole("navigation", { name: "主导航" }), "族库").click();
  await expect(page.getByText("1 个族")).toBeVisible();
});

test("the switch outranks the browser, and keeps the page", async ({ page, server }) => {
  await server.addUser("admin");
  await open(page, "/parameters?q=width");
  await expect(heading(page)).toHaveText("登录");
  await button(page, "English").click();
  await page.getByLabel("Name").fill("admin");
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Sign in").click();
  await expect(heading(page)).toHaveText("Parameters");

  await button(page, "简体中文").click();
  await hydrated(page);
  await expect(heading(page)).toHaveText("参数");
  await expect(page).toHaveURL("/parameters?q=width");
  await expect(page.locator("html")).toHaveAttribute("lang", "zh-Hans");
});
