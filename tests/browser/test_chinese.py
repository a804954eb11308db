"""The study that `study init --language zh` writes, on Chinese items. It also watches the page."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from seedui.items.saving import item_files, write_zip
from seedui.locales import catalogue
from seedui.study.template import study_template
from tests.durability.apps import Forked
from tests.mixed_items import MIXED
from tests.server import Person

CHOICE, TYPED = replace(MIXED.by_id["plain"], subset="选择"), replace(MIXED.by_id["number"], subset="填空")
ITEMS = [
    *(
        replace(CHOICE, question_id=f"c{n}", question=f"图形{n}有几条边？", choices=("三", "四"))
        for n in range(3)
    ),
    *(
        replace(TYPED, question_id=f"t{n}", question=f"图形{n}的周长？", context="单位：毫米")
        for n in range(3)
    ),
]

# All text that the page ever holds, hidden or for a screen reader too, and however briefly.
KEEP_TEXTS = """() => {
    const names = ["aria-label", "title", "alt", "placeholder"];
    const keep = () => {
        const texts = [];
        for (const node of document.querySelectorAll("*:not(script, style)")) {
            for (const name of names) texts.push(node.getAttribute(name));
            for (const child of node.childNodes) if (child instanceof Text) texts.push(child.data);
        }
        keepTexts(texts.filter(Boolean));
    };
    new MutationObserver(keep).observe(document, { subtree: true, childList: true, attributes: true });
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chinese")
    write_zip(folder / "题库.zip", item_files(ITEMS))
    study = study_template("zh", catalogue("zh")).replace("practice = 3", "practice = 1")
    study = re.sub(r'completion_code = "\w+"', 'completion_code = "8642"', study)
    study = re.sub(r"(?m)^(failed_checks|median_seconds_below) = .*", "", study)
    with Forked(folder, data=folder / "题库.zip", study=study) as started:
        yield started
    assert "Traceback" not in started.output, started.output


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def answer(page):
    expect(page.get_by_test_id("item-image")).to_be_visible()
    asked = re.search("请(?:选择|输入)“(.+)”", page.get_by_test_id("question").text_content())
    if (field := page.get_by_test_id("typed-answer")).count():
        field.fill("1,500")
        press(page, "确认")
        expect(page.get_by_text("逗号有两种理解")).to_be_visible()
        field.fill(asked[1] if asked else "12")
    else:
        page.get_by_test_id("choice").filter(has_text=asked[1] if asked else "三").click()
    press(page, "确认")


def test_a_chinese_study_runs_from_consent_to_code_with_no_english_on_the_page(server, visit):
    texts, page = set(), visit("about:blank")
    page.expose_function("keepTexts", texts.update)
    page.add_init_script(f"({KEEP_TEXTS})()")
    for query, refusal in (
        ("invite=0", "无法识别此邀请"),
        ("t=0", "无法识别此链接"),
        ("invite=" + "0" * 200, "未接受"),
    ):
        page.goto(f"{server.url}/?{query}")
        expect(page.get_by_text(refusal)).to_be_visible()
    page.evaluate("localStorage.clear()")

    page.goto(server.url)
    expect(page.locator("html")).to_have_attribute("lang", "zh")
    press(page, "我同意")
    page.get_by_label("您多久看一次").select_option("每周")
    page.route("**/join", lambda route: route.abort(), times=1)
    press(page, "开始")
    expect(page.get_by_role("alert")).to_have_text("无法连接服务器，请重试。")
    press(page, "开始")
    answer(page)
    expect(page.locator(".s-verdict")).to_contain_text(re.compile("回答正确|回答错误"))
    press(page, "下一题")
    for button in ("帮助或退出", "不是您本人？"):
        press(page, button)
        press(page, "关闭")
    page.context.set_offline(True)
    press(page, "反馈问题")
    page.get_by_role("button", name="题意不清楚").click()
    answer(page)
    expect(page.get_by_test_id("save-state")).to_have_text("已离线：1 个答案已暂存在本浏览器中")
    page.context.set_offline(False)
    expect(page.get_by_test_id("save-state")).to_have_text("✓ 已全部保存")
    page.goto("about:blank")
    page.goto(server.url)
    press(page, "是我本人")
    for answered in range(1, 7):
        expect(page.locator(".s-progress")).to_have_text(f"已答 {answered} / 7")
        answer(page)
    expect(page.get_by_test_id("completion-code")).to_have_text("8642")
    press(page, "帮助或退出")
    page.get_by_text("退出研究", exact=True).click()
    press(page, "删除我的答案")
    expect(page.get_by_role("heading", name="您的答案已删除")).to_be_visible()

    everything = "\n".join(texts)
    assert all(words in everything for words in ("知情同意", "认真阅读", "阿拉伯数字", "已反馈", "参与者 "))
    assert (
        re.findall(".*[A-Za-z]{2}.*", re.sub(r"参与者 \w{4}|题库\.zip", "", everything, flags=re.ASCII)) == []
    )


def test_the_page_notes_a_copied_question_a_pasted_answer_and_a_script_each_on_its_item(server, visit):
    page, sent = visit("about:blank"), []
    page.on("request", lambda call: call.url.endswith("/answers") and sent.append(call.post_data_json))
    page.add_init_script("Object.defineProperty(navigator, 'webdriver', { get: () => window.scripted })")
    person = Person(server.client(), name="守望", consent=True)
    items = person.next(20)["items"]
    typed = [each for each in items if "周长" in each["question"] and not each["practice"]]
    for each in items:
        if each not in typed[:2]:
            person.answer(each, text="1")
    page.goto(person.link)
    field = page.get_by_test_id("typed-answer")

    expect(page.get_by_test_id("item-image")).to_be_visible()
    page.get_by_test_id("question").click(click_count=3)
    page.keyboard.press("ControlOrMeta+c")
    field.press("ControlOrMeta+v")
    expect(field).to_have_value(re.compile("周长"))
    field.fill("5")
    page.evaluate("window.scripted = true")
    page.get_by_role("button", name="确认").dispatch_event("click")
    expect(page.locator(".s-progress")).to_have_text("已答 6 / 7")
    expect(page.get_by_test_id("item-image")).to_be_visible()
    press(page, "帮助或退出")
    page.get_by_label("您的专属链接").press("ControlOrMeta+c")
    press(page, "关闭")
    field.fill("6")
    press(page, "确认")
    expect(page.get_by_test_id("completion-code")).to_be_visible()

    assert [each["page_signs"] for each in sent] == [["copied", "pasted", "scripted"], ["scripted"]]
    rows = [row for row in server.human_rows(8) if row["responder"] == "守望"]
    assert [row["page_signs"] for row in rows][-2:] == ["copied pasted scripted", "scripted"]
