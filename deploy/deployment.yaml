# Hook requests carry Secrets, so Metacontroller and the hook share a Pod and talk over loopback.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: terrahook
  namespace: terrahook
spec:
  template:
    spec:
      serviceAccountName: terrahook
      containers:
        - name: hook
          args:
            - --listen=127.0.0.1:8080
            - --metrics-listen=:9090
            - --runner-image=$(RUNNER_IMAGE)
        - name: metacontroller
          image: ghcr.io/metacontroller/metacontroller:v4.17.2
          command: [/usr/bin/metacontroller]
          # Leave the log level alone: level 6 prints requests, Secrets included.
          args:
            # The default strategy copies a Secret's data into an annotation.
            - --apply-strategy=server-side-apply
            # Every sync costs a GET, and the default is 5 a second.
            - --client-go-qps=100
            - --client-go-burst=200
            - --leader-election
            - --leader-election-id=terrahook
            - --target-label-selector=app.kubernetes.io/name=terrahook
          ports:
            - {name: mc-health, containerPort: 8081}
            - {name: mc-metrics, containerPort: 9999}
          livenessProbe:
            httpGet: {path: /healthz, port: mc-health}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: mc-health}
            periodSeconds: 2
          resources: # No memory limit: it caches every Secret and Pod of the cluster.
            requests: {cpu: 100m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
      volumes:
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap:
                  name: kube-root-ca.crt
                  items: [{key: ca.crt, path: ca.crt}]
              - downwardAPI:
                  items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]
