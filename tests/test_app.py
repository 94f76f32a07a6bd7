from browsing import check_accessible


def test_the_shell(start_app):
    page = start_app().open("listen")
    page.get_by_role("heading", name="Listen").wait_for()
    check_accessible(page)
