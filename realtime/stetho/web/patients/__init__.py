"""The Patients screen: finding an examination, and all that is done with it afterwards."""

from starlette.routing import Route

from stetho.web.app.api import route
from stetho.web.patients import examination, listing, uploads

routes = [
    route("/list", listing.page_of_rows),
    route("/csv", listing.as_csv),
    route("/known", listing.known_patients),
    route("/folders", listing.folders),
    route("/folders/add", listing.add_folder),
    route("/folders/forget", listing.forget_folder),
    route("/import/plan", uploads.plan),
    Route("/import", uploads.receive, methods=["POST"]),
    route("/{key}/visits", examination.visits),
    route("/{key}/correct", examination.correct),
    route("/{key}/bin", examination.put_in_bin),
    route("/{key}/restore", examination.restore),
    route("/{key}/report", examination.report, "GET"),
    route("/{key}/exports", examination.exports, "GET"),
]
