# A Deployment with every kind of source. Each value names its kind, so that a container shows which one has won.
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {REGION: from-configmap, DB_PASSWORD: from-configmap, DB_LEGACY: from-configmap, dotted.name: from-configmap, 1ST: from-configmap}
binaryData: {LOGO: AAEC}
---
apiVersion: v1
kind: Secret
metadata: {name: session}
stringData: {SESSION_KEY: from-secret, SALT: from-secret}
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: vault}
spec:
  target: {name: vault-values}
  data: [{secretKey: API_KEY, remoteRef: {key: api/key}}]
  dataFrom: [{find: {path: api/flags}}]
---
# What the operator would write.
apiVersion: v1
kind: Secret
metadata: {name: vault-values}
stringData: {API_KEY: from-externalsecret, FOUND: from-externalsecret}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  strategy: {type: Recreate} # So that kubectl exec can't pick the old Pod.
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: api
          image: servers:local
          command: [sleep, "3600"]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: session}
            - {prefix: DB_, secretRef: {name: database-outputs}}
            - {prefix: VAULT_, secretRef: {name: vault-values}}
            - secretRef: {name: absent, optional: true}
          env:
            - {name: DB_LOG_LEVEL, value: from-env}
            - {name: PEPPER, valueFrom: {secretKeyRef: {name: session, key: SALT}}}
            - {name: REGION, valueFrom: {secretKeyRef: {name: session, key: ABSENT, optional: true}}}
            - {name: OLD, valueFrom: {secretKeyRef: {name: database-outputs, key: LEGACY, optional: true}}}
        - name: bare
          image: servers:local
          command: [sleep, "3600"]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
