"""What a person does on a page."""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def upload(page, name, content):
    page.get_by_label("Upload a table").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )
    press(page, "Upload")


def download(page, name):
    with page.expect_download() as saved:
        follow(page, name)
    return saved.value.path()


def edge(page, cause, effect):
    return page.locator(f'.network .edge[data-from="{cause}"][data-to="{effect}"]')


def choose(page, label, name, content):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})


def shown_id(page):
    return page.url.rpartition("/")[2]
