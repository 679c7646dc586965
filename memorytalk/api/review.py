from memorytalk.api.common import router

routes = router("/api", "review")
