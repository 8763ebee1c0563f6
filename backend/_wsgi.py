"""What `label-studio-ml start backend` runs. It needs the label-studio-ml extra."""

import argparse

from label_studio_ml.api import init_app
from waitress import serve

from rulemill.logs import configure_logs
from rulemill.web.adapter import RulemillModel, service

configure_logs()
app = init_app(RulemillModel)
service()

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("-p", "--port", type=int, default=9090)
    serve(app, **vars(parser.parse_args()), clear_untrusted_proxy_headers=False)
