import pytest


@pytest.mark.parametrize(
    ("account", "countries"),
    [
        ({"url": "https://made-up-demo.co.uk/shop"}, ["GB"]),
        ({"url": "made-up-demo.com.co"}, ["CO"]),
        ({"url": "https://выдумка.рф"}, ["RU"]),
        ({"email": "demo@made-up-demo.fr"}, ["FR"]),
        ({"bio": "Recipes on made-up-demo.de"}, ["DE"]),
        *[({"url": url}, []) for url in ("demo.co", "demo.me", "demo.tv", "bit.ly/x", "linktr.ee/demo", "youtu.be/x")],
        ({"url": "https://made-up-demo.com"}, []),
        ({"bio": "I love it.It is mine"}, []),
    ],
)
def test_domains(rows_of, account, countries):
    assert list(rows_of("domain", **account)) == countries


def test_only_the_domain_of_an_address_is_quoted(rows_of):
    assert rows_of("domain", bio="Write to demo@made-up-demo.fr.")["FR"]["quote"] == "@made-up-demo.fr"


def test_an_ending_counts_once(rows_of):
    account = {"url": "made-up-demo.co.uk"}
    assert "GB" not in rows_of("bio_place", **account) | rows_of("local_term", **account)
