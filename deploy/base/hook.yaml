# Each install adds the hook's arguments.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: terrahook
  namespace: terrahook
  labels:
    app.kubernetes.io/name: terrahook
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: terrahook
      app.kubernetes.io/instance: terrahook # Tells shards apart.
  template:
    metadata:
      labels:
        app.kubernetes.io/name: terrahook
        app.kubernetes.io/instance: terrahook
      annotations:
        infra.argocd.io/runner-image: terrahook:local
        kubectl.kubernetes.io/default-container: hook
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hook
          image: terrahook:local
          command: [terrahook, serve]
          env:
            - name: RUNNER_IMAGE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['infra.argocd.io/runner-image']
          ports:
            - {name: hook-metrics, containerPort: 9090}
          livenessProbe:
            httpGet: {path: /healthz, port: hook-metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: hook-metrics}
            periodSeconds: 2
          resources:
            requests: {cpu: 50m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
