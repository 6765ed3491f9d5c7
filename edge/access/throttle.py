from edge.access.model import LoginThrottle as LoginThrottle
