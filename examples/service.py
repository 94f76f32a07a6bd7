"""Analyses an uploaded recording, and answers with its summary. It has no log-in, so it serves this machine only.

python examples/service.py [PORT]
curl --data-binary @mitral.wav "http://127.0.0.1:8000/analyze?mode=heart"
"""

import io
import sys

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

import stetho

LARGEST_UPLOAD_MB = 50


async def analyze(request: Request) -> JSONResponse:
    upload = io.BytesIO()
    async for chunk in request.stream():
        upload.write(chunk)
        if upload.tell() > LARGEST_UPLOAD_MB * 10**6:
            return JSONResponse({"error": f"the limit is {LARGEST_UPLOAD_MB} MB"}, 413)
    try:
        result = await run_in_threadpool(stetho.analyze, upload, request.query_params.get("mode", "heart"))
    except stetho.StethoError as error:
        return JSONResponse({"error": str(error)}, 400)
    if isinstance(result, dict):  # mode=both
        return JSONResponse({mode: summary.to_dict() for mode, summary in result.items()})
    return JSONResponse(result.to_dict())


app = Starlette(routes=[Route("/analyze", analyze, methods=["POST"])])

if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]) if len(sys.argv) > 1 else 8000)
