import pytest

ENGINES = ("chromium", "firefox", "webkit")


def pytest_addoption(parser):
    parser.addoption("--engine", choices=ENGINES, default="chromium", help="The browser for the page tests.")
    parser.addoption("--lag", type=int, default=0, help="Pages get each answer up to this many ms late.")


@pytest.fixture(scope="session")
def browser(pytestconfig):
    # Imported here, so that the rules' tests start without the vision code.
    from playwright.sync_api import sync_playwright

    from tests.browsers import engines

    with sync_playwright() as playwright:
        browser = getattr(engines, pytestconfig.getoption("engine"))(playwright)
        browser.lag = pytestconfig.getoption("lag")
        yield browser
        browser.close()


@pytest.fixture
def size():
    return 1366, 768


@pytest.fixture
def page(browser, size):
    from tests.browsers.checking import checked_page

    with checked_page(browser, size) as page:
        yield page
