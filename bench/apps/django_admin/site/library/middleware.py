"""Lets the admin listen for `unload`, which a newer Chromium refuses with a console error."""


def allow_unload(get_response):
    def respond(request):
        response = get_response(request)
        response["Permissions-Policy"] = "unload=*"
        return response

    return respond
