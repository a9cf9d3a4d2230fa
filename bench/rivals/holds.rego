# OPA's default decision, at POST /. It has the index ready-made, so it too decides by one look-up.
package system

main := {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}

response := {"uid": input.request.uid, "allowed": false, "status": status} if {
	holders := data.holders[input.request.namespace][input.request.oldObject.metadata.name]
	status := {"code": 409, "reason": "Conflict", "message": concat("", ["held by ", concat(", ", holders)])}
} else := {"uid": input.request.uid, "allowed": true}
